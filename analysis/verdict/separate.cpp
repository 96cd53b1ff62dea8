#include "analysis/verdict/separate.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace pmubench {
namespace {

constexpr double separate_alpha = 0.005;        // in each tail
constexpr double separate_family_alpha = 0.025; // in each tail, over all gated comparisons

// What is estimated: the change in the mean, as a difference or a ratio, or that in the mean of the logs.
enum class Scale : std::uint8_t { difference, ratio, logs };

double spread_on(Scale scale, const SideSample& side) {
    if (scale == Scale::logs) {
        return side.stddev == 0.0 ? 0 : side.logs->stddev.value_or(0);
    }
    return side.stddev.value_or(0) / (scale == Scale::ratio ? side.mean : 1);
}

// A side that was measured once is taken to vary as the other does.
Uncertainty welch_side(const SideSample& side, const SideSample& other, Scale scale, Drift drift) {
    const SideSample& varying = side.stddev ? side : other;
    const double spread = spread_on(scale, varying);
    const double runs = static_cast<double>(varying.n.value_or(assumed_runs));
    const double floor = scale == Scale::difference ? least_drift * std::abs(side.mean) : least_drift;
    double offset = drift == Drift::none ? 0 : drift == Drift::residual ? floor : std::max(spread, floor);
    if (side.is_multiplexed()) {
        offset = std::max(offset, spread);
    }
    return {spread * spread / (side.stddev ? runs : 1) + offset * offset, std::max(runs - 1, 1.0)};
}

double separate_margin(const SideSample& baseline, const SideSample& candidate, Scale scale, Drift drift,
                       double alpha) {
    return welch_sum(welch_side(baseline, candidate, scale, drift), welch_side(candidate, baseline, scale, drift))
        .margin(alpha);
}

std::optional<double> change_of_medians(const SideSample& baseline, const SideSample& candidate, const Limits& limits) {
    const double before = baseline.median.value_or(0);
    const double after = candidate.median.value_or(0);
    if (before <= 0 || after <= 0) {
        return std::nullopt;
    }
    return is_below_minimum(after - before, limits.min_change) ? 0 : std::log(after) - std::log(before);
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
        judge_by_difference(row, separate_margin(baseline, candidate, Scale::difference, drift, change_alpha), limits);
        return;
    }
    const auto estimate_on = [&](Scale scale, double change) {
        if (!is_beyond(change, limits.threshold)) {
            return Estimate::around(change, separate_margin(baseline, candidate, scale, Drift::none, separate_alpha),
                                    1 - 2 * separate_alpha);
        }
        double margin = separate_margin(baseline, candidate, scale, drift, change_alpha);
        if (margin == 0) { // a few identical runs do not prove that there is no noise
            margin = student_bound(change_alpha, as_good_as_normal) * least_drift;
        }
        return Estimate::around(change, margin, 1 - 2 * change_alpha);
    };
    const Estimate of_means = estimate_on(Scale::ratio, std::log(*row.ratio));
    record_estimate(row, of_means);
    row.verdict = is_below_minimum(*row.difference, limits.min_change)
                      ? Verdict::unchanged
                      : apply_rule(of_means, limits.threshold, row.better);
    if (row.verdict == Verdict::inconclusive && baseline.logs && candidate.logs) {
        // A few slow runs widen the interval of the mean far more than that of the logs.
        const Estimate of_logs = estimate_on(Scale::logs, candidate.logs->mean - baseline.logs->mean);
        const Verdict verdict = apply_rule(of_logs, limits.threshold, row.better);
        if (verdict != Verdict::inconclusive &&
            side_of(of_logs.centre, limits.threshold) == side_of(of_means.centre, limits.threshold)) {
            record_estimate(row, of_logs);
            row.verdict = verdict;
            row.remark = "by the geometric means, as some runs lie far out";
        }
    }
    if (row.verdict == Verdict::inconclusive) {
        row.remark =
            separate_remark(of_means, limits, drift, std::min(baseline.n.value_or(1), candidate.n.value_or(1)));
    }
    const std::optional<double> typical = change_of_medians(baseline, candidate, limits);
    const double mean_change = is_below_minimum(*row.difference, limits.min_change) ? 0 : of_means.centre;
    if (typical && disagree(row, mean_change, *typical, limits.threshold)) {
        record_disagreement(row, mean_change, *typical);
    }
}

void judge_without_noise(ComparisonRow& row, const SideSample& baseline, const SideSample& candidate,
                         const Limits& limits) {
    judge_by_threshold(row, limits);
    if (row.basis == Basis::single) {
        row.remark = "one value a side, so the noise is unknown";
    }
    // An exact metric can still have one run that went another way, and nothing here shows what that is worth.
    const std::optional<double> typical = change_of_medians(baseline, candidate, limits);
    if (row.ratio && typical) {
        const double of_means = is_below_minimum(*row.difference, limits.min_change) ? 0 : std::log(*row.ratio);
        if (side_of(of_means, limits.threshold) != side_of(*typical, limits.threshold) &&
            is_beyond(of_means - *typical, limits.threshold / 2)) {
            row.verdict = Verdict::inconclusive;
            record_disagreement(row, of_means, *typical);
        }
    }
}

} // namespace pmubench
