#include "analysis/verdict/rows.h"

#include "analysis/derive/derive.h"
#include "analysis/stats/summary.h"
#include "analysis/verdict/function_matching.h"
#include "analysis/verdict/function_rule.h"
#include "analysis/verdict/outcome.h"
#include "analysis/verdict/separate.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <numeric>

namespace pmubench {
namespace {

// One side of a pair of series.
struct JudgedSide {
    const Series* series = nullptr;
    bool has_states = false;
    bool failed = false; // as expected or not

    JudgedSide(const Series* of, const GatePolicy& policy) : series(of) {
        for (std::size_t i = 0; series != nullptr && i < series->columns.size(); ++i) {
            if (policy.info(series->columns[i].metric).unit == units::state) {
                has_states = true;
                failed = failed || overall_state(series->columns[i]).value_or(State::pass) != State::pass;
            }
        }
    }

    // A format that records only failures has passed when it says nothing.
    std::optional<State> state(const Column* column, std::string_view metric) const {
        if (column != nullptr) {
            return overall_state(*column);
        }
        const bool silent = series != nullptr && !has_states && metric == metrics::exec_status;
        return silent ? std::optional(State::pass) : std::nullopt;
    }

    SideSample sample(const Column* column) const {
        if (column == nullptr) {
            return {.missing = failed ? Missing::failed : Missing::undefined};
        }
        return side_sample(*column, series->rotation);
    }
};

// False when the row would only repeat that an earlier phase failed.
bool judge_states(ComparisonRow& row, const JudgedSide& before, const JudgedSide& after) {
    row.basis = Basis::status;
    row.baseline.state = before.state(row.baseline.column, row.metric);
    row.candidate.state = after.state(row.candidate.column, row.metric);
    if (row.candidate.column != nullptr) {
        row.n = row.candidate.column->size();
    }
    if (row.baseline.state && row.candidate.state) {
        row.verdict = verdict_of_states(*row.baseline.state, *row.candidate.state);
        return true;
    }
    row.verdict = row.candidate.state ? Verdict::added : Verdict::removed;
    if (row.verdict == Verdict::added && before.failed) { // failing in a later phase than before is no new failure
        row.gated = false;
    }
    return row.candidate.state || (row.baseline.state && !after.failed);
}

void judge_absence(ComparisonRow& row, const SideSample& before, const SideSample& after, const GatePolicy& policy) {
    const bool had = before.missing == Missing::none;
    const bool has = after.missing == Missing::none;
    const Column* lacking = has ? row.baseline.column : row.candidate.column;
    if (lacking != nullptr) {
        row.missing = has ? before.missing : after.missing;
    } else if (!had && !has) {
        row.missing = before.missing;
    }
    if (had) {
        row.baseline.value = before.mean;
        row.multiplex = before.multiplex;
        row.verdict = Verdict::removed;
    } else if (has) {
        row.candidate.value = after.mean;
        row.multiplex = after.multiplex;
        row.verdict = Verdict::added;
    } else {
        // What this machine could never count is no reason to doubt the rest.
        row.gated = row.gated && (row.missing == Missing::not_counted || policy.is_named_by_gate(row.metric));
        row.verdict = Verdict::inconclusive;
        row.remark = "no value on either side";
    }
}

bool is_excused_by_minimum(const ComparisonRow& row, const Limits& limits) {
    return row.gated && row.verdict == Verdict::unchanged && is_below_minimum(*row.difference, limits.min_change) &&
           (row.ratio ? is_beyond(std::log(*row.ratio), limits.threshold) : *row.difference != 0);
}

// The default minimum suits whole programs, and would let the times of a microbenchmark double unseen.
void note_excused_times(Comparison& comparison, const GatePolicy& policy) {
    std::map<std::string, std::size_t> counts;
    for (const ComparisonRow& row : comparison.rows) {
        if (row.basis == Basis::single && row.unit == units::seconds && row.difference &&
            !policy.has_own_minimum(row.metric) &&
            is_excused_by_minimum(row, policy.limits(*row.key, row.metric, row.basis))) {
            ++counts[row.metric];
        }
    }
    for (const auto& [metric, count] : counts) {
        comparison.notes.push_back(
            {.code = "below-min-change",
             .message = fmt::format("{0} is beyond its threshold in {1} row{2}, but counts as unchanged, as single "
                                    "times must differ by 1 ms; if they are finer than that, use --min-change '{0}=0'",
                                    metric, count, count == 1 ? "" : "s"),
             .metric = metric});
    }
}

void judge_values(ComparisonRow& row, const SeriesPair& pair, const SideSample& before, const SideSample& after,
                  const Judging& judging) {
    if (row.key->is_function() && judge_function(row, pair, before, after, judging)) {
        return;
    }
    const MetricInfo& info = judging.policy.info(row.metric);
    Pairs pairs;
    if (judging.paired) {
        const bool pooled = before.is_multiplexed() || after.is_multiplexed();
        pairs = pair_runs(*row.baseline.column, *row.candidate.column,
                          pooled ? std::lcm(pair.baseline->rotation, pair.candidate->rotation) : 1);
    }
    if (info.exact || (before.is_constant() && after.is_constant())) {
        row.basis = Basis::exact;
    } else if (pairs.size() > 1) {
        row.basis = Basis::paired;
    } else {
        row.basis = before.stddev || after.stddev ? Basis::separate : Basis::single;
    }
    const Limits limits = judging.policy.limits(*row.key, row.metric, row.basis);
    row.threshold = limits.threshold;
    if (row.basis == Basis::paired) {
        judge_paired(row, pairs, limits, judging.look);
    } else if (row.basis == Basis::separate) {
        const Drift timing = judging.factors ? Drift::residual : Drift::full;
        judge_separate(row, before, after, limits, judging.policy.drifts(row.metric) ? timing : Drift::none,
                       judging.look.comparisons);
    } else {
        judge_by_threshold(row, limits);
        if (row.basis == Basis::single) {
            row.remark = "one value a side, so the noise is unknown";
        }
    }
    if (is_excused_by_minimum(row, limits)) {
        row.remark = "the difference is below --min-change";
    }
}

// Overrules a verdict that rests on readings which cannot be right, or whose error nothing shows.
void doubt_readings(ComparisonRow& row, const SideSample& before, const SideSample& after, const MetricInfo& info) {
    const auto is_biased = [](const SideSample& side) { return side.is_multiplexed() && !side.rotated; };
    const auto overrule = [&](const char* reason) {
        row.verdict = Verdict::inconclusive;
        row.remark = reason;
        row.low = row.high = row.confidence = std::nullopt;
    };
    const bool has_zero = (before.mean == 0 || after.mean == 0) && !row.key->is_function();
    if (is_mismeasured(info, before.mean) || is_mismeasured(info, after.mean)) {
        row.gated = false;
        overrule("mismeasured: a share outside 0 to 100%");
    } else if (has_zero && (plain_name(row.metric) == "instructions" || usual_name(row.metric) == "cycles")) {
        overrule("the counter read 0, so it did not work; see `pmubench doctor`");
    } else if (row.gated && row.basis != Basis::history && (is_biased(before) || is_biased(after))) {
        // The noise from night to night includes that error.
        overrule("multiplexed, with an unknown error; count fewer events at once");
    }
}

// False when a side has no value because it failed, which the row of its state reports.
bool judge_metric(ComparisonRow& row, const SeriesPair& pair, const JudgedSide& baseline, const JudgedSide& candidate,
                  const Judging& judging) {
    const SideSample before = baseline.sample(row.baseline.column);
    const SideSample after = candidate.sample(row.candidate.column);
    if ((baseline.failed && before.missing == Missing::failed) ||
        (candidate.failed && after.missing == Missing::failed)) {
        return false;
    }
    row.baseline.stddev = before.stddev_assumed ? std::nullopt : before.stddev;
    row.candidate.stddev = after.stddev_assumed ? std::nullopt : after.stddev;
    row.n = after.n;
    if (before.missing != Missing::none || after.missing != Missing::none) {
        row.basis = judging.paired ? Basis::paired : Basis::separate;
        judge_absence(row, before, after, judging.policy);
        return true;
    }
    if (before.multiplex || after.multiplex) {
        row.multiplex = std::min(before.multiplex.value_or(1), after.multiplex.value_or(1));
    }
    if (const std::string& unit = judging.policy.baseline_unit(row.metric); unit != row.unit) {
        row.baseline = {};
        row.candidate.value = after.mean;
        row.verdict = Verdict::inconclusive;
        row.remark = fmt::format("not compared: the baseline is in {}, the candidate in {}", unit, row.unit);
        return true;
    }
    record_values(row, before.mean, after.mean);
    if (!judging.judge_first || !judging.judge_first(row)) {
        judge_values(row, pair, before, after, judging);
    }
    doubt_readings(row, before, after, judging.policy.info(row.metric));
    return true;
}

// Functions come and go with every inlining decision; a benchmark must not vanish, whichever metrics are gated.
void gate_unmatched(std::span<ComparisonRow> rows, const SeriesPair& pair) {
    if (pair.key().is_function()) {
        for (ComparisonRow& row : rows) {
            row.gated = row.gated && (row.difference || row.candidate.state || pair.standing.profile_gone);
        }
    } else if (pair.candidate == nullptr && !rows.empty() && std::ranges::none_of(rows, &ComparisonRow::gated)) {
        rows.front().gated = true;
    }
}

// How many of the pair's metrics are gated and present on both sides.
std::size_t count_gated(const SeriesPair& pair, const GatePolicy& policy) {
    if (pair.baseline == nullptr || pair.candidate == nullptr) {
        return 0;
    }
    return static_cast<std::size_t>(std::ranges::count_if(pair.candidate->columns, [&](const Column& column) {
        const bool has_values = (column.reported || column.size() > 0) && !is_uncountable(column);
        return has_values && policy.info(column.metric).unit != units::state &&
               policy.is_gated(pair.key(), column.metric) && pair.baseline->find(column.metric) != nullptr;
    }));
}

// Adds a judged row for each metric of the pair, choosing the rule that its data allow.
void add_rows_of_pair(Comparison& comparison, const SeriesPair& pair, const Judging& judging) {
    const JudgedSide baseline(pair.baseline, judging.policy);
    const JudgedSide candidate(pair.candidate, judging.policy);
    const std::size_t first = comparison.rows.size();
    for (const ColumnPair& columns : match_columns(pair, comparison.notes)) {
        const MetricInfo& info = judging.policy.info(columns.metric());
        ComparisonRow row{.key = &pair.key(), .metric = columns.metric(), .unit = info.unit};
        row.baseline.column = columns.baseline;
        row.candidate.column = columns.candidate;
        row.better = info.better;
        row.share = info.share;
        row.code_changed = pair.key().is_function() ? hashes_differ(pair) : std::nullopt;
        row.gated = judging.policy.is_gated(pair.key(), row.metric);
        if (info.unit == units::state ? judge_states(row, baseline, candidate)
                                      : judge_metric(row, pair, baseline, candidate, judging)) {
            comparison.rows.push_back(std::move(row));
        }
    }
    const std::span<ComparisonRow> added = std::span(comparison.rows).subspan(first);
    gate_unmatched(added, pair);
    excuse_faster_instructions(added, judging.policy);
}

} // namespace

void judge_pairs(Comparison& comparison, const std::vector<SeriesPair>& pairs, Judging judging) {
    std::size_t gated = 0;
    std::size_t rows = 0;
    for (const SeriesPair& pair : pairs) {
        gated += count_gated(pair, judging.policy);
        rows += std::max(pair.baseline != nullptr ? pair.baseline->columns.size() : 0,
                         pair.candidate != nullptr ? pair.candidate->columns.size() : 0);
    }
    judging.look.comparisons = std::max(judging.look.comparisons, gated);
    comparison.rows.reserve(rows);
    for (const SeriesPair& pair : pairs) {
        add_rows_of_pair(comparison, pair, judging);
    }
    note_excused_times(comparison, judging.policy);
    std::ranges::move(judging.policy.notes(), back_inserter(comparison.notes));
}

} // namespace pmubench
