#include "analysis/bisect/search.h"

#include <algorithm>
#include <cmath>
#include <exception>
#include <set>
#include <span>
#include <utility>

// A stretch of history that got worse is halved until two neighbours lie on either side of half its change. That cuts
// it into three parts, each of which is then judged afresh. So a wrong turn only moves the cut, and the part that holds
// the change is searched again; a second slowdown is a second part that is worse; and a creep is worse on both sides
// of every cut, but never across one.
namespace pmubench {
namespace {

using CommitLine = std::span<const std::size_t>;

// Two levels of cuts meet every step of more than a quarter of the change.
constexpr int cuts_before_creep = 2;

// Each costs a build. Beyond this many in one stretch, only their edges are looked for.
constexpr std::size_t most_unusable_tries = 12;

struct SearchStopped : std::exception {};

// A part of a stretch that was not confirmed to be worse, and yet may hold much of the stretch's change.
bool may_hide_the_change(const SearchAnswer& part, bool expected_worse, const SearchAnswer& whole) {
    switch (part.kind) {
    case SearchAnswer::Kind::worse: return false;
    case SearchAnswer::Kind::no_worse: return part.size > whole.size * 2 / 3;
    case SearchAnswer::Kind::unclear:
        return part.size > whole.size / 2 || (expected_worse && part.size > std::max(whole.threshold, whole.size / 4));
    default: return expected_worse;
    }
}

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
    std::optional<double> level_at(CommitLine line, std::size_t place, const Cut& cut, double size);
    Cut cut_at_half(CommitLine line, double size);
    void blame(CommitLine gap, const SearchAnswer& step);
    std::vector<std::size_t> search_branch(std::size_t mainline, std::size_t tip, const SearchAnswer& step);
    void settle_creep(CommitLine line, const SearchAnswer& whole, std::size_t first_finding, int worse_parts);
    void add(SearchFinding::Kind kind, CommitLine line, const SearchAnswer& answer);
    double size_found_since(std::size_t first) const;

    const CommitGraph& graph_;
    const SearchMeasurer& measure_;
    std::set<std::size_t> built_, unusable_;
};

SearchAnswer CommitSearch::ask(const SearchQuestion& question) {
    const std::optional<SearchAnswer> answer = measure_(question);
    if (!answer) {
        throw SearchStopped();
    }
    if (answer->is_measured()) {
        built_.insert({question.baseline, question.candidate});
    } else {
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
    const bool is_settled = second.is_worse() == first.is_worse() || first.kind == SearchAnswer::Kind::unclear;
    return is_settled ? second : ask(question);
}

// Of the commits that are built already, the one nearest the middle. Else the middle of the longest run of those not
// known to be broken, since broken ones come in runs too.
std::optional<std::size_t> CommitSearch::next_to_try(CommitLine line, const Cut& cut) const {
    std::vector<std::size_t> walls{cut.before}, built;
    for (std::size_t i = cut.before + 1; i < cut.after; ++i) {
        if (unusable_.contains(line[i])) {
            walls.push_back(i);
        } else if (built_.contains(line[i])) {
            built.push_back(i);
        }
    }
    if (!built.empty()) {
        return std::ranges::min(built, {}, [&](std::size_t i) { return std::max(i - cut.before, cut.after - i); });
    }
    walls.push_back(cut.after);
    std::optional<std::size_t> best;
    for (std::size_t i = 1, widest = 1; i < walls.size(); ++i) {
        const bool is_edge = i == 1 || i + 1 == walls.size();
        if (walls[i] - walls[i - 1] > widest && (is_edge || walls.size() - 2 < most_unusable_tries)) {
            widest = walls[i] - walls[i - 1];
            best = walls[i - 1] + widest / 2;
        }
    }
    return best;
}

// How much worse than the line's start a commit is. A wrong turn costs builds, so where one step would put it at 0 or
// at `size` and it seems to lie between, it is also set against the end, and at last measured with all care.
std::optional<double> CommitSearch::level_at(CommitLine line, std::size_t place, const Cut& cut, double size) {
    const std::size_t suspects = cut.after - cut.before;
    const auto is_near_half = [&](double level, double share) { return std::abs(level - size / 2) < share * size; };
    const SearchAnswer below = ask({line.front(), line[place], size / 2, suspects});
    if (!below.is_measured()) {
        return std::nullopt;
    }
    if (below.is_exact || !is_near_half(below.size, 0.3) || cut.level_after - cut.level_before < size * 0.6) {
        return below.size;
    }
    const SearchAnswer above = ask({line[place], line.back(), size / 2, suspects});
    const double level = above.is_measured() ? (below.size + size - above.size) / 2 : below.size;
    if (!is_near_half(level, 0.2)) {
        return level;
    }
    const SearchAnswer careful = ask({line.front(), line[place], std::nullopt, suspects});
    return careful.is_measured() ? (level + 2 * careful.size) / 3 : level;
}

CommitSearch::Cut CommitSearch::cut_at_half(CommitLine line, double size) {
    Cut cut{0, line.size() - 1, 0, size};
    while (const std::optional<std::size_t> place = next_to_try(line, cut)) {
        const std::optional<double> level = level_at(line, *place, cut, size);
        if (!level) {
            unusable_.insert(line[*place]); // even if it was the start that failed this once
        } else if (*level > size / 2) {
            cut.after = *place;
            cut.level_after = *level;
        } else {
            cut.before = *place;
            cut.level_before = *level;
        }
    }
    return cut;
}

void CommitSearch::explain(CommitLine line, const SearchAnswer& whole, int cuts_left) {
    const Cut cut = cut_at_half(line, whole.size);
    const std::size_t first_finding = findings.size();
    const auto judge_part = [&](CommitLine part, double expected_size) {
        const bool expect_worse = expected_size > whole.threshold;
        const SearchAnswer answer = judge(part, expect_worse);
        if (may_hide_the_change(answer, expect_worse, whole)) {
            add(SearchFinding::Kind::unconfirmed, part, answer);
        }
        return answer;
    };
    const CommitLine gap = line.subspan(cut.before, cut.after - cut.before + 1);
    const SearchAnswer step = judge_part(gap, cut.level_after - cut.level_before);
    if (step.is_worse()) {
        blame(gap, step);
    }

    const CommitLine earlier = line.first(cut.before + 1), later = line.subspan(cut.after);
    const SearchAnswer of_earlier = judge_part(earlier, cut.level_before);
    const SearchAnswer of_later = judge_part(later, whole.size - cut.level_after);
    const int worse_parts = int{of_earlier.is_worse()} + int{of_later.is_worse()};
    cuts_left = step.is_worse() ? cuts_before_creep : worse_parts == 2 ? cuts_left - 1 : cuts_left;
    for (const auto& [part, answer] : {std::pair(earlier, of_earlier), std::pair(later, of_later)}) {
        if (answer.is_worse() && cuts_left > 0) {
            explain(part, answer, cuts_left);
        }
    }
    if (!step.is_worse() && line.size() > gap.size()) {
        settle_creep(line, whole, first_finding, worse_parts);
    }
}

// A stretch that is worse, with nothing in it that stands out, is one creep.
void CommitSearch::settle_creep(CommitLine line, const SearchAnswer& whole, std::size_t first_finding,
                                int worse_parts) {
    const auto stands_out = [&](const SearchFinding& finding) {
        const bool is_small = finding.answer.is_measured() && finding.answer.size < whole.size / 3;
        return finding.kind == SearchFinding::Kind::step ||
               (finding.kind == SearchFinding::Kind::unconfirmed && !is_small);
    };
    const bool is_all_in_one_part = worse_parts == 1 && size_found_since(first_finding) > whole.size * 3 / 4;
    if (is_all_in_one_part || std::ranges::any_of(std::span(findings).subspan(first_finding), stands_out)) {
        return;
    }
    if (const SearchAnswer again = worse_parts == 2 ? whole : judge(line, true); again.is_worse()) {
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
            const std::vector<std::size_t> searched = search_branch(gap[i - 1], parent, step);
            cleared.insert(searched.begin(), searched.end());
        }
    }
    const double left = step.size - size_found_since(first_finding);
    if (left == step.size || left > std::max(step.size / 3, step.threshold)) {
        add(SearchFinding::Kind::step, gap, step);
        std::erase_if(findings.back().candidates, [&](std::size_t commit) { return cleared.contains(commit); });
    }
}

// Against its own start, as the mainline may have changed since. Returns the commits that are dealt with.
std::vector<std::size_t> CommitSearch::search_branch(std::size_t mainline, std::size_t tip, const SearchAnswer& step) {
    const std::optional<std::size_t> base = tip == mainline ? std::nullopt : graph_.merge_base(mainline, tip);
    std::vector<std::size_t> line = base ? graph_.line(*base, tip) : std::vector<std::size_t>{};
    const auto is_usable = [&](std::size_t commit) { return !unusable_.contains(commit); };
    SearchAnswer answer{SearchAnswer::Kind::candidate_unusable};
    for (std::size_t tries = 0; tries < most_unusable_tries && !answer.is_measured(); ++tries) {
        line.erase(std::find_if(line.rbegin(), line.rend(), is_usable).base(), line.end());
        line.erase(line.begin(), std::ranges::find_if(line, is_usable));
        if (line.size() < 2) {
            return {};
        }
        answer = judge(line, true);
    }
    const std::size_t first_finding = findings.size();
    if (answer.is_worse()) {
        explain(line, answer);
    }
    const bool is_cleared = answer.is_worse()
                                ? size_found_since(first_finding) > answer.size / 2
                                : answer.kind == SearchAnswer::Kind::no_worse && answer.size < step.size / 2;
    return is_cleared ? graph_.range(line.front(), line.back()) : std::vector<std::size_t>{};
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
    // Branches that were merged into one another lead to the same commit twice.
    const auto place = [](const SearchFinding& finding) { return std::pair(finding.after, finding.kind); };
    std::ranges::stable_sort(result.findings, {}, place);
    result.findings.erase(std::ranges::unique(result.findings, {}, place).begin(), result.findings.end());
    return result;
}

} // namespace pmubench
