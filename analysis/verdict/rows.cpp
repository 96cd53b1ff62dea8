#include "analysis/verdict/rows.h"

#include "analysis/derive/derive.h"
#include "analysis/verdict/call_paths.h"
#include "analysis/verdict/function_rule.h"
#include "analysis/verdict/judged_side.h"
#include "analysis/verdict/link_luck.h"
#include "analysis/verdict/outcome.h"
#include "analysis/verdict/separate.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <numeric>

namespace pmubench {
namespace {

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

void note_assumed_directions(Comparison& comparison, const GatePolicy& policy) {
    std::set<std::string_view> noted;
    for (const ComparisonRow& row : comparison.rows) {
        const bool matters = row.gated || row.verdict == Verdict::regressed || row.verdict == Verdict::improved;
        if (matters && row.difference && policy.info(row.metric).direction_assumed && noted.insert(row.metric).second) {
            comparison.notes.push_back(
                {.code = "direction-assumed",
                 .message = fmt::format("nothing says which way {} is better, so {} was assumed; a table's column "
                                        "`better`, or that key in a suite, states it",
                                        row.metric, name_of(row.better)),
                 .metric = row.metric});
        }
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
        const std::size_t rotation = pooled ? std::lcm(pair.baseline->rotation, pair.candidate->rotation) : 1;
        if (!pair.candidate->layouts.empty() && moves_with_link_order(row.metric, info) &&
            judge_over_layouts(row, *pair.baseline, *pair.candidate, rotation,
                               judging.policy.limits(*row.key, row.metric, Basis::paired), judging.look)) {
            return;
        }
        pairs = pair_runs(*row.baseline.column, *row.candidate.column, rotation);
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
        // A formula over sets that alternate has no pairs, but its inputs had, so both sides drifted alike.
        const bool drifts = info.drifts && !(judging.paired && before.alternated && after.alternated);
        judge_separate(row, before, after, limits, drifts ? timing : Drift::none, judging.look.comparisons);
    } else {
        judge_without_noise(row, before, after, limits);
    }
    if (is_excused_by_minimum(row, limits)) {
        row.remark = "the difference is below --min-change";
    }
}

// Why a verdict would rest on figures that cannot be trusted, if it would.
std::optional<std::string> doubt_in_row(const ComparisonRow& row, const SeriesPair& pair, const SideSample& before,
                                        const SideSample& after, const GatePolicy& policy) {
    const MetricInfo& info = policy.info(row.metric);
    const auto doubt_in_side = [&](bool is_baseline) {
        const Doubts& own = is_baseline ? policy.baseline_doubts() : policy.candidate_doubts();
        const Doubts& other = is_baseline ? policy.candidate_doubts() : policy.baseline_doubts();
        const SeriesKey& key = is_baseline ? pair.baseline_key() : pair.candidate_key();
        const Column* column = (is_baseline ? row.baseline : row.candidate).column;
        auto doubt = column != nullptr ? own.on(key, *column, info) : std::nullopt;
        return doubt ? doubt : own.unless_shared(key, other, is_baseline ? pair.candidate_key() : pair.baseline_key());
    };
    if (std::optional<std::string> doubt = doubt_in_side(false)) {
        return doubt;
    }
    if (const std::optional<std::string> doubt = doubt_in_side(true)) {
        return "baseline: " + *doubt;
    }
    // The noise from night to night includes the error of multiplexing.
    const auto is_biased = [](const SideSample& side) { return side.is_multiplexed() && !side.rotated; };
    if (row.gated && row.basis != Basis::history && (is_biased(before) || is_biased(after))) {
        return "multiplexed, with an unknown error; count fewer events at once";
    }
    return std::nullopt;
}

// A test suite's log has programs that end within a tick of its clock on both sides. They show nothing either way.
bool is_too_short_to_time(const ComparisonRow& row, const GatePolicy& policy) {
    return row.unit == units::seconds && policy.info(row.metric).never_zero && !row.key->is_function() &&
           std::min(*row.baseline.value, *row.candidate.value) == 0 &&
           (*row.difference == 0 ||
            is_below_minimum(*row.difference, policy.limits(*row.key, row.metric, row.basis).min_change));
}

void overrule_doubtful(ComparisonRow& row, const SeriesPair& pair, const SideSample& before, const SideSample& after,
                       const GatePolicy& policy) {
    const MetricInfo& info = policy.info(row.metric);
    std::optional<std::string> doubt;
    if (is_mismeasured(info, before.mean) || is_mismeasured(info, after.mean)) {
        row.gated = false;
        doubt = "mismeasured: a share outside 0 to 100%";
    } else if (is_too_short_to_time(row, policy)) {
        row.gated = false;
        doubt = "too short for the clock; give it more work";
    } else {
        doubt = doubt_in_row(row, pair, before, after, policy);
    }
    if (doubt) {
        row.verdict = Verdict::inconclusive;
        row.remark = *doubt;
        row.doubted = true;
        row.low = row.high = row.confidence = std::nullopt;
    }
}

// False when the row would only repeat a failure that the row of a state reports.
bool judge_metric(ComparisonRow& row, const SeriesPair& pair, const JudgedSide& baseline, const JudgedSide& candidate,
                  const Judging& judging) {
    const SideSample before = baseline.sample(row.baseline.column);
    const SideSample after = candidate.sample(row.candidate.column);
    const auto repeats_state = [](const JudgedSide& side, const SideSample& own, const JudgedSide& other_side,
                                  const SideSample& other) {
        return side.failed && own.missing == Missing::failed &&
               (other.missing != Missing::none || (side.failed_unexpectedly && !other_side.failed_unexpectedly));
    };
    if (repeats_state(baseline, before, candidate, after) || repeats_state(candidate, after, baseline, before)) {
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
        row.doubted = true;
        row.remark = fmt::format("not compared: the baseline is in {}, the candidate in {}", unit, row.unit);
        return true;
    }
    record_values(row, before.mean, after.mean);
    if (!judging.judge_first || !judging.judge_first(row)) {
        judge_values(row, pair, before, after, judging);
    }
    overrule_doubtful(row, pair, before, after, judging.policy);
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
    const auto key = std::make_shared<SeriesKey>(pair.key());
    std::vector<ColumnPair> matched = match_columns(pair, comparison.notes);
    const Column unstated(metrics::exec_status);
    if ((baseline.without_states.failed > 0 || candidate.without_states.failed > 0) &&
        std::ranges::count(matched, unstated.metric, &ColumnPair::metric) == 0) {
        matched.insert(matched.begin(), {.candidate = &unstated});
    }
    for (const ColumnPair& columns : matched) {
        const MetricInfo& info = judging.policy.info(columns.metric());
        ComparisonRow row{.key = key, .metric = columns.metric(), .unit = info.unit};
        row.baseline.column = columns.baseline;
        row.candidate.column = columns.candidate == &unstated ? nullptr : columns.candidate;
        row.better = info.better;
        row.share = info.share;
        row.part = info.part;
        row.code_changed = pair.standing.code_changed;
        row.depth = pair.standing.depth;
        row.gated = judging.policy.is_gated(pair.key(), row.metric);
        if (pair.sizes_unlike && row.metric == metrics::size) {
            if (row.gated && !pair.key().is_function()) { // a gate must not pass for lack of its row
                row.baseline = row.candidate = {};
                row.verdict = Verdict::inconclusive;
                row.doubted = true;
                row.remark = "not compared: an executable is not the program, but what runs it";
                comparison.rows.push_back(std::move(row));
            }
            continue;
        }
        if (info.unit == units::state ? judge_states(row, baseline, candidate)
                                      : judge_metric(row, pair, baseline, candidate, judging)) {
            comparison.rows.push_back(std::move(row));
        }
    }
    const std::span<ComparisonRow> added = std::span(comparison.rows).subspan(first);
    gate_unmatched(added, pair);
    excuse_stand_ins_for_time(added, judging.policy);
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
    std::vector<Note> of_policy = judging.policy.notes();
    InclusiveRows inclusive;
    for (const SeriesPair& pair : pairs) {
        const std::size_t first = comparison.rows.size();
        add_rows_of_pair(comparison, pair, judging);
        inclusive.complete(std::span(comparison.rows).subspan(first), pair);
        if (judging.after_pair) {
            judging.after_pair(static_cast<std::size_t>(&pair - pairs.data()),
                               std::span(comparison.rows).subspan(first));
        }
    }
    compare_call_paths(comparison, pairs, judging);
    note_excused_times(comparison, judging.policy);
    note_assumed_directions(comparison, judging.policy);
    std::ranges::move(of_policy, back_inserter(comparison.notes));
}

} // namespace pmubench
