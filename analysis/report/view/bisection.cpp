#include "analysis/bisect/bisection.h"
#include "analysis/base/text.h"
#include "analysis/report/view/culprits.h"
#include "analysis/report/view/parts.h"
#include "analysis/report/view/views.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace pmubench {
namespace {

template <class Change> Cell bisect_change_cell(const Change& change, Tone tone) {
    return change.ratio ? Cell(format_change(*change.ratio), tone, change.ratio) : Cell();
}

template <class Change> Cell bisect_interval_cell(const Change& change) {
    return change.low && change.high
               ? Cell(format_change(*change.low) + " to " + format_change(*change.high), Tone::faint)
               : Cell();
}

Row culprit_row(const Culprit& culprit) {
    constexpr std::size_t most_listed = 8;
    std::vector<std::string> remarks, others;
    for (std::size_t i = 0; i + 1 < culprit.candidates.size() && i < most_listed; ++i) {
        others.push_back(short_commit(culprit.candidates[i]));
    }
    if (culprit.candidates.size() > most_listed + 1) {
        others.push_back(fmt::format("and {} more", culprit.candidates.size() - 1 - most_listed));
    }
    if (!others.empty()) {
        remarks.push_back("or one that could not be told from it: " + join(others, ", "));
    }
    if (!culprit.ratio && !culprit.remark.empty()) {
        remarks.push_back(culprit.remark);
    }
    return {{Cell(short_commit(culprit.commit), Tone::strong), culprit.subject, culprit.author, culprit.key.title(),
             culprit.metric, bisect_change_cell(culprit, Tone::bad), bisect_interval_cell(culprit)},
            join(remarks, "; ")};
}

// A deep path is known by its start and its end.
std::string culprit_path_text(std::vector<std::string> frames) {
    constexpr std::ptrdiff_t last_shown = 5;
    if (const auto entry = std::ranges::find(frames, "main"); entry != frames.end()) {
        frames.erase(frames.begin(), entry);
    }
    if (std::ssize(frames) > last_shown + 2) {
        *frames.erase(frames.begin() + 1, frames.end() - last_shown - 1) = "...";
    }
    return join(frames, " > ");
}

Row profile_change_row(const ProfileChange& change) {
    const double difference = change.candidate - change.baseline;
    return {{culprit_path_text(change.frames), quantity_cell(change.baseline, change.unit),
             quantity_cell(change.candidate, change.unit),
             Cell(format_difference(difference, change.unit), Tone::plain, difference),
             Cell(std::string(name_of(change.verdict)), tone_of(change.verdict))}};
}

void add_explanation_section(Document& document, const Culprit& culprit, const char* of,
                             const std::vector<ProfileChange>& changes) {
    using Kind = Heading::Kind;
    if (changes.empty()) {
        return;
    }
    document.sections.push_back(
        {.title = fmt::format("Where {} changed the {} of {}, by {}", short_commit(culprit.commit),
                              changes.front().metric, culprit.key.title(), of),
         .table = table_over({{of},
                              {"before", Kind::figure},
                              {"after", Kind::figure},
                              {"difference", Kind::figure},
                              {"verdict", Kind::word}},
                             changes, profile_change_row)});
    document.sections.back().table.brief = 5;
}

Row creep_row(const Culprit& creep) {
    return {{short_commit(creep.last_good) + ".." + short_commit(creep.commit), count_cell(creep.candidates.size()),
             creep.key.title(), creep.metric, bisect_change_cell(creep, Tone::bad), bisect_interval_cell(creep)}};
}

Section trials_section(const Bisection& bisection) {
    using Kind = Heading::Kind;
    const auto row_of = [&bisection](const BisectTrial& trial) -> Row {
        return {{short_commit(trial.commit), value_of(bisection.subjects, trial.commit), short_commit(trial.baseline),
                 trial.key.title(), trial.metric, bisect_change_cell(trial, Tone::plain), bisect_interval_cell(trial),
                 Cell(std::string(trial.verdict_in_words()), tone_of(trial.verdict)),
                 std::string(trial.purpose_name())},
                trial.remark};
    };
    return {.title = "Commits measured",
            .table = table_over({{"commit", Kind::word},
                                 {"subject", Kind::prose, true},
                                 {"against", Kind::word},
                                 {"benchmark"},
                                 {"metric", Kind::word},
                                 {"change", Kind::figure},
                                 {"interval", Kind::range},
                                 {"verdict", Kind::word},
                                 {"purpose", Kind::word, true}},
                                bisection.state.trials, row_of),
            .detail = !bisection.culprits.empty()};
}

Cell bisection_verdict(const Bisection& bisection) {
    std::set<std::string> commits;
    for (const Culprit& culprit : bisection.culprits) {
        commits.insert(culprit.commit);
    }
    if (commits.size() == 1) {
        const Culprit& culprit = bisection.culprits.front();
        const std::size_t others = culprit.candidates.size() - 1;
        return {fmt::format("Regressed: the culprit is {} ({}){}", short_commit(culprit.commit), culprit.subject,
                            others == 0 ? ""
                                        : ", or " + (others == 1 ? "the commit" : fmt::format("one of {}", others)) +
                                              " before it"),
                Tone::bad};
    }
    if (!commits.empty()) {
        return {"Regressed: " + count_of(commits.size(), "culprit"), Tone::bad};
    }
    if (bisection.outcome() == Outcome::passed) {
        return {"Passed: BAD is no worse than GOOD", Tone::good};
    }
    const char* reason = !bisection.finished                             ? "the search is unfinished"
                         : !bisection.creeps.empty()                     ? "a gradual creep, with no one culprit"
                         : bisection.state.outcome == Outcome::regressed ? "no culprit could be confirmed"
                                                                         : "cannot tell whether BAD is worse than GOOD";
    return {std::string("Inconclusive: ") + reason, Tone::warning};
}

} // namespace

void add_culprit_sections(Document& document, const std::vector<Culprit>& culprits) {
    using Kind = Heading::Kind;
    if (culprits.empty()) {
        return;
    }
    document.sections.push_back({.title = "Culprits, each against the last good commit",
                                 .table = table_over({{"commit", Kind::word},
                                                      {"subject", Kind::prose},
                                                      {"author", Kind::name, true},
                                                      {"benchmark"},
                                                      {"metric", Kind::word},
                                                      {"change", Kind::figure},
                                                      {"interval", Kind::range}},
                                                     culprits, culprit_row),
                                 .tone = Tone::bad});
    for (const Culprit& culprit : culprits) {
        add_explanation_section(document, culprit, "function", culprit.profile.functions);
        add_explanation_section(document, culprit, "call path", culprit.profile.paths);
    }
}

Document view_of(const Bisection& bisection, const ReportOptions& options) {
    using Kind = Heading::Kind;
    Document document{"Bisection of " + count_of(bisection.commits, "commit")};
    add_fact(document.facts, "good", short_commit(bisection.state.good));
    add_fact(document.facts, "bad", short_commit(bisection.state.bad));
    add_culprit_sections(document, bisection.culprits);
    if (!bisection.creeps.empty()) {
        document.sections.push_back({.title = "Gradual creep",
                                     .table = table_over({{"range", Kind::word},
                                                          {"commits", Kind::figure},
                                                          {"benchmark"},
                                                          {"metric", Kind::word},
                                                          {"change", Kind::figure},
                                                          {"interval", Kind::range}},
                                                         bisection.creeps, creep_row)});
    }
    if (!bisection.state.trials.empty()) {
        document.sections.push_back(trials_section(bisection));
    }
    document.notes = document_notes(bisection.notes, options.quiet);
    document.verdict = bisection_verdict(bisection);
    return document;
}

} // namespace pmubench
