#include "analysis/bisect/search.h"

#include <algorithm>
#include <exception>
#include <set>
#include <span>

// A stretch of history that got worse is halved until two neighbours lie on either side of half its change. That cuts
// it into three parts, each of which is then judged afresh. So a wrong turn only moves the cut, and the part that holds
// the change is searched again; a second slowdown is a second part that is worse; and a creep is worse on both sides
// of every cut, but never across one.
namespace pmubench {
namespace {

using CommitLine = std::span<const std::size_t>;

// Two levels of cuts meet every step of more than a quarter of the change.
constexpr int cuts_before_creep = 2;

struct SearchStopped : std::exception {};

class CommitSearch {
  public:
    CommitSearch(const CommitGraph& graph, const SearchMeasurer& measure) : graph_(graph), measure_(measure) {}

    SearchAnswer judge(CommitLine line, bool expect_worse);
    void explain(CommitLine line, const SearchAnswer& whole, int cuts_left = cuts_before_creep);

    std::vector<SearchFinding> findings;

  private:
    // Places in a line with nothing usable between them, and how much worse each is than its start.
    struct Cut {
        std::size_t before = 0, after = 0;
        double level_before = 0, level_after = 0;
    };

    SearchAnswer ask(const SearchQuestion& question);
    std::optional<std::size_t> next_to_try(CommitLine line, const Cut& cut) const;
    Cut cut_at_half(CommitLine line, double size);
    void blame(CommitLine gap, const SearchAnswer& step);
    std::vector<std::size_t> search_branch(std::size_t mainline, std::size_t tip);
    void add(SearchFinding::Kind kind, CommitLine line, const SearchAnswer& answer);
    double size_found_since(std::size_t first) const;

    const CommitGraph& graph_;
    const SearchMeasurer& measure_;
    std::set<std::size_t> unusable_;
};

SearchAnswer CommitSearch::ask(const SearchQuestion& question) {
    const std::optional<SearchAnswer> answer = measure_(question);
    if (!answer) {
        throw SearchStopped();
    }
    if (!answer->is_measured()) {
        unusable_.insert(answer->kind == SearchAnswer::Kind::baseline_unusable ? question.baseline
                                                                               : question.candidate);
    }
    return *answer;
}

// The line's end against its start. An answer that goes against what was seen before needs a second to agree with it.
SearchAnswer CommitSearch::judge(CommitLine line, bool expect_worse) {
    if (line.size() < 2) {
        return {SearchAnswer::Kind::no_worse};
    }
    const SearchQuestion question{line.front(), line.back(), std::nullopt, line.size() - 1};
    const SearchAnswer first = ask(question);
    if (first.is_worse() == expect_worse || !first.is_measured()) {
        return first;
    }
    const SearchAnswer second = ask(question);
    return second.is_worse() == first.is_worse() ? second : ask(question);
}

// The middle of the longest run of commits not known to be broken, since broken ones come in runs too.
std::optional<std::size_t> CommitSearch::next_to_try(CommitLine line, const Cut& cut) const {
    std::optional<std::size_t> best;
    for (std::size_t i = cut.before + 1, run = 0, longest = 0; i < cut.after; ++i) {
        run = unusable_.contains(line[i]) ? 0 : run + 1;
        if (run > longest) {
            longest = run;
            best = i - run / 2;
        }
    }
    return best;
}

CommitSearch::Cut CommitSearch::cut_at_half(CommitLine line, double size) {
    Cut cut{0, line.size() - 1, 0, size};
    while (const std::optional<std::size_t> place = next_to_try(line, cut)) {
        const SearchAnswer answer = ask({line.front(), line[*place], size / 2, cut.after - cut.before});
        if (!answer.is_measured()) {
            unusable_.insert(line[*place]); // even if it was the start that failed this once
        } else if (answer.size > size / 2) {
            cut.after = *place;
            cut.level_after = answer.size;
        } else {
            cut.before = *place;
            cut.level_before = answer.size;
        }
    }
    return cut;
}

void CommitSearch::explain(CommitLine line, const SearchAnswer& whole, int cuts_left) {
    const Cut cut = cut_at_half(line, whole.size);
    const CommitLine gap = line.subspan(cut.before, cut.after - cut.before + 1);
    const std::size_t first_finding = findings.size();
    const SearchAnswer step = judge(gap, cut.level_after - cut.level_before > whole.threshold);
    if (step.is_worse()) {
        blame(gap, step);
    }

    const CommitLine earlier = line.first(cut.before + 1), later = line.subspan(cut.after);
    const SearchAnswer of_earlier = judge(earlier, cut.level_before > whole.threshold);
    const SearchAnswer of_later = judge(later, whole.size - cut.level_after > whole.threshold);
    if (step.is_worse()) {
        cuts_left = cuts_before_creep;
    } else if (of_earlier.is_worse() && of_later.is_worse()) {
        --cuts_left;
    }
    for (const auto& [part, answer] : {std::pair(earlier, of_earlier), std::pair(later, of_later)}) {
        if (answer.is_worse() && cuts_left > 0) {
            explain(part, answer, cuts_left);
        }
    }

    const auto is_creep = [](const SearchFinding& finding) { return finding.kind == SearchFinding::Kind::creep; };
    if (!std::ranges::all_of(std::span(findings).subspan(first_finding), is_creep)) {
        return;
    }
    if (step.kind != SearchAnswer::Kind::no_worse && (!step.is_measured() || step.size > whole.size / 2)) {
        return add(SearchFinding::Kind::unconfirmed, gap, step);
    }
    if (size_found_since(first_finding) > 0 && !(of_earlier.is_worse() && of_later.is_worse()) &&
        whole.size - size_found_since(first_finding) < whole.threshold) {
        return; // one part's creep is all there is
    }
    const bool is_certain = of_earlier.is_worse() || of_later.is_worse();
    if (const SearchAnswer again = is_certain ? whole : judge(line, true);
        again.is_worse() && line.size() > gap.size()) {
        findings.resize(first_finding);
        add(SearchFinding::Kind::creep, line, again);
    }
}

// A merge is to blame only for what the branches that it brought in do not account for.
void CommitSearch::blame(CommitLine gap, const SearchAnswer& step) {
    const std::size_t first_finding = findings.size();
    std::set<std::size_t> cleared;
    for (std::size_t i = 1; i < gap.size(); ++i) {
        for (const std::size_t parent : graph_.parents[gap[i]]) {
            const std::vector<std::size_t> searched = search_branch(gap[i - 1], parent);
            cleared.insert(searched.begin(), searched.end());
        }
    }
    const double left = step.size - size_found_since(first_finding);
    if (findings.size() == first_finding || left > std::max(step.size / 3, step.threshold)) {
        add(SearchFinding::Kind::step, gap, step);
        std::erase_if(findings.back().candidates, [&](std::size_t commit) { return cleared.contains(commit); });
    }
}

// Against its own start, as the mainline may have changed since. Returns the commits that are dealt with.
std::vector<std::size_t> CommitSearch::search_branch(std::size_t mainline, std::size_t tip) {
    const std::optional<std::size_t> base = graph_.merge_base(mainline, tip);
    std::vector<std::size_t> line = base ? graph_.line(*base, tip) : std::vector<std::size_t>{};
    while (true) {
        const auto is_usable = [&](std::size_t commit) { return !unusable_.contains(commit); };
        line.erase(std::find_if(line.rbegin(), line.rend(), is_usable).base(), line.end());
        line.erase(line.begin(), std::ranges::find_if(line, is_usable));
        if (line.size() < 2) {
            return {};
        }
        const SearchAnswer answer = judge(line, true);
        if (answer.is_worse()) {
            explain(line, answer);
        }
        if (answer.is_measured()) {
            return answer.kind == SearchAnswer::Kind::unclear ? std::vector<std::size_t>{}
                                                              : graph_.range(line.front(), line.back());
        }
    }
}

void CommitSearch::add(SearchFinding::Kind kind, CommitLine line, const SearchAnswer& answer) {
    findings.push_back({kind, line.front(), line.back(), graph_.range(line.front(), line.back()), answer});
}

double CommitSearch::size_found_since(std::size_t first) const {
    double size = 0;
    for (const SearchFinding& finding : std::span(findings).subspan(first)) {
        size += finding.kind == SearchFinding::Kind::unconfirmed ? 0 : finding.answer.size;
    }
    return size;
}

} // namespace

SearchResult search_commits(const CommitGraph& graph, std::size_t good, std::size_t bad,
                            const SearchMeasurer& measure) {
    CommitSearch search(graph, measure);
    SearchResult result;
    try {
        const std::vector<std::size_t> line = graph.line(good, bad);
        if (const SearchAnswer whole = search.judge(line, true); whole.is_worse()) {
            search.explain(line, whole);
        }
    } catch (const SearchStopped&) {
        result.finished = false;
    }
    result.findings = std::move(search.findings);
    std::ranges::stable_sort(result.findings, {}, &SearchFinding::after);
    return result;
}

} // namespace pmubench
