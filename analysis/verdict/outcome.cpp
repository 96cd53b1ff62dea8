#include "analysis/verdict/outcome.h"

#include "analysis/model/selection.h"
#include "analysis/verdict/compared_stacks.h"
#include "analysis/verdict/geometric_means.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace pmubench {
namespace {

int severity_of(Outcome outcome) {
    switch (outcome) {
    case Outcome::regressed: return 3;
    case Outcome::failed: return 2;
    case Outcome::inconclusive: return 1;
    case Outcome::passed: break;
    }
    return 0;
}

bool is_run_time(const ComparisonRow& row, const GatePolicy& policy) {
    return row.unit == units::seconds && row.metric != metrics::compile_time && policy.info(row.metric).gated;
}

bool is_judged_figure(const ComparisonRow& row) {
    return row.gated && row.basis != Basis::status && row.verdict != Verdict::added;
}

// A gate that compared nothing has shown nothing, and must not pass. States alone will do where there is no figure.
void require_evidence(Comparison& comparison, const GateOptions& options) {
    const auto complain = [&](std::string message, const std::string& metric) {
        comparison.notes.push_back({.code = "nothing-compared", .message = std::move(message), .metric = metric});
    };
    const auto any_row = [&](const auto& test) { return std::ranges::any_of(comparison.rows, test); };
    if (!any_row([](const ComparisonRow& row) { return row.verdict != Verdict::added; })) {
        complain("the two sides have nothing in common", "");
        return;
    }
    for (const std::string& gate : options.gates) {
        const auto is_evidence = [&](const ComparisonRow& row) {
            return row.gated && row.verdict != Verdict::added && names_metric(gate, row.metric);
        };
        if (!any_row(is_evidence)) {
            complain(fmt::format("{} is gated, but no benchmark has a usable value on both sides", gate), gate);
        }
    }
    if (!options.gates.empty() || comparison.overhead || any_row(is_judged_figure)) {
        return;
    }
    if (any_row([](const ComparisonRow& row) { return row.verdict == Verdict::improved && row.candidate.state; })) {
        return; // what failed before has no figures to be compared with
    }
    if (any_row([](const ComparisonRow& row) { return row.basis != Basis::status; })) {
        complain("no gated metric has a usable value on both sides; --gate names one", "");
    }
}

bool is_unjudged(std::span<const ComparisonRow> rows) {
    const auto is_compared_figure = [](const ComparisonRow& row) {
        // The build of a harness has a series of its own, beside those of its cases.
        return row.basis != Basis::status && row.verdict != Verdict::added && row.metric != metrics::compile_time;
    };
    return !rows.front().key->is_function() && std::ranges::any_of(rows, is_compared_figure) &&
           std::ranges::none_of(rows, is_judged_figure) &&
           std::ranges::all_of(rows, [](const ComparisonRow& row) { return outcome_of(row) == Outcome::passed; });
}

void note_unjudged(Comparison& comparison) {
    for (auto first = comparison.rows.begin(); first != comparison.rows.end();) {
        const auto end =
            std::find_if(first, comparison.rows.end(), [&](const ComparisonRow& row) { return row.key != first->key; });
        if (is_unjudged({first, end})) {
            comparison.notes.push_back(
                note_on(*first->key, "not-judged", "not judged, as no gated metric has a usable value on both sides"));
        }
        first = end;
    }
}

} // namespace

Outcome outcome_of(const ComparisonRow& row) {
    if (!row.gated) {
        return Outcome::passed;
    }
    if (row.verdict == Verdict::regressed) {
        return Outcome::regressed;
    }
    if (row.verdict == Verdict::added && row.candidate.state == State::fail) {
        return Outcome::failed;
    }
    return row.verdict == Verdict::inconclusive || row.verdict == Verdict::removed ? Outcome::inconclusive
                                                                                   : Outcome::passed;
}

Outcome worse_of(Outcome a, Outcome b) {
    return severity_of(a) >= severity_of(b) ? a : b;
}

void excuse_stand_ins_for_time(std::span<ComparisonRow> rows, const GatePolicy& policy) {
    for (ComparisonRow& row : rows) {
        if (!row.gated || row.verdict != Verdict::regressed || policy.is_named_by_gate(row.metric)) {
            continue;
        }
        const bool is_instructions = plain_name(row.metric) == "instructions";
        if (!is_instructions && row.metric != metrics::fastest_round) {
            continue;
        }
        // A time that is lower but not settled counts too: that row then makes the outcome inconclusive.
        const auto is_less_time = [&](const ComparisonRow& time) {
            return is_run_time(time, policy) && time.gated && time.ratio && *time.ratio < 1 &&
                   time.verdict != Verdict::unchanged && is_beyond(std::log(*time.ratio), time.threshold.value_or(0));
        };
        if (std::ranges::any_of(rows, is_less_time)) {
            row.gated = false;
            row.remark = is_instructions ? "more instructions in less time; fails only if --gate names them"
                                         : "the mean of the rounds is lower; fails only if --gate names it";
        }
    }
}

void conclude(Comparison& comparison, const GateOptions& options, bool needs_evidence) {
    comparison.geomean = geometric_means(comparison, options);
    for (ComparisonRow& row : comparison.rows) {
        if (options.fail_on_change && row.gated && row.verdict == Verdict::changed) {
            row.verdict = Verdict::regressed;
            row.remark = "a change either way fails under --fail-on-change";
        }
        comparison.outcome = worse_of(comparison.outcome, outcome_of(row));
    }
    if (needs_evidence && comparison.outcome == Outcome::passed) {
        require_evidence(comparison, options);
    }
    if (is_incomplete(comparison.notes)) {
        comparison.outcome = worse_of(comparison.outcome, Outcome::inconclusive);
    }
    if (!comparison.overhead || !options.gates.empty()) {
        note_unjudged(comparison);
    }
    std::erase_if(comparison.rows, [&](const ComparisonRow& row) {
        return !is_selected(options.selection, row.metric) && outcome_of(row) == Outcome::passed &&
               row.candidate.state != State::fail;
    });
    std::erase_if(comparison.paths, [&](const auto& path) { return !is_selected(options.selection, path.metric); });
    std::erase_if(comparison.stacks, [&](const auto& each) { return !is_selected(options.selection, each->metric); });
}

} // namespace pmubench
