#include "analysis/verdict/outcome.h"

#include "analysis/model/selection.h"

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

std::map<std::string, double> geometric_means(const Comparison& comparison, const GateOptions& options) {
    std::map<std::string, std::pair<double, std::size_t>> sums;
    for (const ComparisonRow& row : comparison.rows) {
        if (row.ratio && !row.key->is_function()) {
            auto& [logs, count] = sums[row.metric];
            logs += std::log(*row.ratio);
            ++count;
        }
    }
    std::map<std::string, double> means;
    for (const auto& [metric, sum] : sums) {
        if (is_selected(options.selection, metric)) {
            means[metric] = std::exp(sum.first / static_cast<double>(sum.second));
        }
    }
    return means;
}

// A gate that compared nothing has shown nothing, and must not pass.
void require_evidence(Comparison& comparison, const GateOptions& options) {
    const auto is_compared = [](const ComparisonRow& row) { return row.verdict != Verdict::added; };
    const auto complain = [&](std::string message, const std::string& metric) {
        comparison.notes.push_back({.code = "nothing-compared", .message = std::move(message), .metric = metric});
        comparison.outcome = Outcome::inconclusive;
    };
    if (std::ranges::none_of(comparison.rows, is_compared)) {
        complain("the two sides have nothing in common", "");
        return;
    }
    for (const std::string& gate : options.gates) {
        const auto is_evidence = [&](const ComparisonRow& row) {
            return is_compared(row) && names_metric(gate, row.metric);
        };
        if (std::ranges::none_of(comparison.rows, is_evidence)) {
            complain(fmt::format("{} is gated, but no benchmark has it on both sides", gate), gate);
        }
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

void excuse_faster_instructions(std::span<ComparisonRow> rows, const GatePolicy& policy) {
    for (ComparisonRow& row : rows) {
        if (!row.gated || row.verdict != Verdict::regressed || plain_name(row.metric) != "instructions" ||
            policy.is_named_by_gate(row.metric)) {
            continue;
        }
        // A time that is lower but not settled counts too: that row then makes the outcome inconclusive.
        const auto is_less_time = [&](const ComparisonRow& time) {
            return is_run_time(time, policy) && time.gated && time.ratio && *time.ratio < 1 &&
                   time.verdict != Verdict::unchanged && is_beyond(std::log(*time.ratio), time.threshold.value_or(0));
        };
        if (std::ranges::any_of(rows, is_less_time)) {
            row.gated = false;
            row.remark = "more instructions in less time; fails only if --gate names them";
        }
    }
}

void conclude(Comparison& comparison, const GateOptions& options, bool needs_evidence) {
    comparison.geomean = geometric_means(comparison, options);
    for (const ComparisonRow& row : comparison.rows) {
        comparison.outcome = worse_of(comparison.outcome, outcome_of(row));
    }
    if (needs_evidence && comparison.outcome == Outcome::passed) {
        require_evidence(comparison, options);
    }
    std::erase_if(comparison.rows, [&](const ComparisonRow& row) {
        return !is_selected(options.selection, row.metric) && outcome_of(row) == Outcome::passed &&
               row.candidate.state != State::fail;
    });
}

} // namespace pmubench
