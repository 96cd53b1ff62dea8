#include "analysis/verdict/separate.h"

#include "analysis/stats/statistics.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace pmubench {
namespace {

constexpr double separate_alpha = 0.005;        // in each tail
constexpr double separate_family_alpha = 0.025; // in each tail, over all gated comparisons

// A side that was measured once is taken to vary as the other does.
Uncertainty welch_side(const SideSample& side, const SideSample& other, bool logs, Drift drift) {
    const SideSample& varying = side.stddev ? side : other;
    const double spread = logs ? varying.log_stddev : varying.stddev.value_or(0);
    const double runs = static_cast<double>(varying.n.value_or(assumed_runs));
    const double floor = logs ? least_drift : least_drift * std::abs(side.mean);
    double offset = drift == Drift::none ? 0 : drift == Drift::residual ? floor : std::max(spread, floor);
    if (side.is_multiplexed()) {
        offset = std::max(offset, spread);
    }
    return {spread * spread / (side.stddev ? runs : 1) + offset * offset, std::max(runs - 1, 1.0)};
}

double separate_margin(const SideSample& baseline, const SideSample& candidate, bool logs, Drift drift, double alpha) {
    return welch_sum(welch_side(baseline, candidate, logs, drift), welch_side(candidate, baseline, logs, drift))
        .margin(alpha);
}

std::string separate_remark(const Estimate& estimate, const Limits& limits, Drift drift, std::size_t runs) {
    if (is_beyond(estimate.centre, limits.threshold) && drift == Drift::full) {
        return "separate runs drift this much; `pmubench ab` would settle it";
    }
    const double room = is_beyond(estimate.centre, limits.threshold)
                            ? std::abs(estimate.centre)
                            : std::log1p(2 * limits.threshold) - std::abs(estimate.centre);
    const double needed = static_cast<double>(runs) * std::pow((estimate.high - estimate.centre) / room, 2);
    if (runs < 5) {
        return "too few runs; 10 a side may settle it";
    }
    if (needed < 1000) {
        return fmt::format("too noisy; about {:.0f} runs a side would settle it", std::ceil(needed / 5) * 5);
    }
    return "too noisy; a larger --threshold or `pmubench ab` may settle it";
}

} // namespace

void judge_separate(ComparisonRow& row, const SideSample& baseline, const SideSample& candidate, const Limits& limits,
                    Drift drift, std::size_t comparisons) {
    const double change_alpha =
        std::min(separate_alpha, separate_family_alpha / static_cast<double>(std::max<std::size_t>(comparisons, 1)));
    if (!row.ratio) {
        judge_by_difference(row, separate_margin(baseline, candidate, false, drift, change_alpha), limits);
        return;
    }
    const double change = std::log(*row.ratio);
    Estimate estimate;
    if (is_beyond(change, limits.threshold)) {
        double margin = separate_margin(baseline, candidate, true, drift, change_alpha);
        if (margin == 0) { // a few identical runs do not prove that there is no noise
            margin = student_bound(change_alpha, as_good_as_normal) * least_drift;
        }
        estimate = Estimate::around(change, margin, 1 - 2 * change_alpha);
    } else {
        estimate = Estimate::around(change, separate_margin(baseline, candidate, true, Drift::none, separate_alpha),
                                    1 - 2 * separate_alpha);
    }
    record_estimate(row, estimate);
    row.verdict = is_below_minimum(*row.difference, limits.min_change)
                      ? Verdict::unchanged
                      : apply_rule(estimate, limits.threshold, row.better);
    if (row.verdict == Verdict::inconclusive) {
        row.remark =
            separate_remark(estimate, limits, drift, std::min(baseline.n.value_or(1), candidate.n.value_or(1)));
    }
}

} // namespace pmubench
