#include "analysis/history/early_rule.h"

#include <algorithm>
#include <cmath>

namespace pmubench {
namespace {

SideSample sample_of_night(const NightValue& night) {
    return {.mean = night.value.value_or(0), .stddev = night.stddev, .n = night.n, .multiplex = night.multiplex};
}

// One or two earlier values say next to nothing of the noise, so the threshold is given some room.
bool is_marginal_at_first(const ComparisonRow& row, std::span<const NightPoint> points, const Limits& limits) {
    return points.size() <= 3 && row.basis == Basis::single && row.ratio &&
           !is_beyond(std::log(*row.ratio), 1.5 * limits.threshold);
}

// A busy machine keeps some runs of a short command waiting. A slowdown would show in all, or in the CPU time.
bool is_kept_waiting(const ComparisonRow& row, const SideSample& after, const Past& past) {
    if (row.metric != metrics::wall_time || !past.continued(*row.key, metrics::cpu_time) ||
        after.stddev.value_or(0) <= alarming_change * after.mean) {
        return false;
    }
    const std::optional<double> fastest = condense(*row.candidate.column).min;
    return fastest && *fastest <= (1 + alarming_change) * row.baseline.value.value_or(0);
}

} // namespace

void judge_early_night(ComparisonRow& row, const Past& past, std::size_t track, const GatePolicy& policy, Drift drift,
                       std::size_t comparisons) {
    const SideSample before = sample_of_night(past.typical_night(track));
    const SideSample after = sample_of_night(past.tonight(track));
    const bool exact = before.is_constant() && after.is_constant();
    row.basis = exact ? Basis::exact : before.stddev || after.stddev ? Basis::separate : Basis::single;
    row.multiplex = std::min(before.multiplex.value_or(1), after.multiplex.value_or(1));
    const Limits limits = policy.limits(*row.key, row.metric, row.basis);
    row.threshold = limits.threshold;
    judge_without_noise(row, before, after, limits);
    const Verdict by_threshold = row.verdict;
    if (row.basis == Basis::separate) {
        judge_separate(row, before, after, limits, drift, comparisons);
    }
    const std::span<const NightPoint> points = past.points(track);
    const bool confirmed = row.verdict == Verdict::regressed && dwarfs_early_noise(points, before.mean) &&
                           !is_marginal_at_first(row, points, limits);
    if (exact || confirmed || (row.verdict != Verdict::regressed && row.verdict != Verdict::inconclusive)) {
        return;
    }
    if (by_threshold == Verdict::unchanged || by_threshold == Verdict::improved) {
        row.verdict = Verdict::unchanged;
        row.remark = "no worse, as far as the few nights so far can tell";
    } else if (is_alarming_early(points, before.mean) && !is_kept_waiting(row, after, past)) {
        row.verdict = Verdict::inconclusive;
        row.remark = "one night far beyond the few so far; a second would confirm it";
    } else {
        row.verdict = Verdict::suspect;
        row.remark = "the few nights so far vary too much to tell";
    }
}

} // namespace pmubench
