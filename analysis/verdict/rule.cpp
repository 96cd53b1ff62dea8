#include "analysis/verdict/rule.h"

#include "analysis/stats/statistics.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace pmubench {
namespace {

constexpr double verdict_rounding_error = 1e-13;

// Between two negative values there is no ratio, but the threshold still has a meaning.
bool is_small_difference(const ComparisonRow& row, const Limits& limits) {
    const double smaller = std::min(std::abs(*row.baseline.value), std::abs(*row.candidate.value));
    return std::abs(*row.difference) <= limits.threshold * smaller;
}

} // namespace

bool Estimate::within(double threshold) const {
    return !is_beyond(low, threshold) && !is_beyond(high, threshold);
}

bool is_beyond(double log_change, double threshold) {
    return std::abs(log_change) > std::log1p(threshold) + verdict_rounding_error;
}

int side_of(double log_change, double threshold) {
    return !is_beyond(log_change, threshold) ? 0 : log_change > 0 ? 1 : -1;
}

bool is_below_minimum(double difference, double min_change) {
    return std::abs(difference) < min_change * (1 - 1e-9);
}

Verdict verdict_of_change(double change, Better better) {
    if (better == Better::neither) {
        return Verdict::changed;
    }
    return (change > 0) == (better == Better::lower) ? Verdict::regressed : Verdict::improved;
}

Verdict verdict_of_states(State baseline, State candidate) {
    if ((baseline == State::fail) == (candidate == State::fail)) {
        return Verdict::unchanged;
    }
    return candidate == State::fail ? Verdict::regressed : Verdict::improved;
}

Verdict apply_rule(const Estimate& estimate, double threshold, Better better) {
    if (is_beyond(estimate.centre, threshold)) {
        return estimate.excludes_zero() ? verdict_of_change(estimate.centre, better) : Verdict::inconclusive;
    }
    return estimate.within(2 * threshold) ? Verdict::unchanged : Verdict::inconclusive;
}

void record_estimate(ComparisonRow& row, const Estimate& estimate) {
    const auto finite_exp = [](double value) {
        const double result = std::exp(value);
        return std::isfinite(result) ? std::optional(result) : std::nullopt;
    };
    if (!row.ratio || std::log(*row.ratio) != estimate.centre) { // keeps an exact 2 from becoming 1.9999999999999998
        row.ratio = finite_exp(estimate.centre);
    }
    row.low = finite_exp(estimate.low);
    row.high = finite_exp(estimate.high);
    row.confidence = estimate.confidence;
}

void record_values(ComparisonRow& row, double baseline, double candidate) {
    row.baseline.value = baseline;
    row.candidate.value = candidate;
    row.difference = candidate - baseline;
    if (baseline > 0 && candidate > 0 && std::isnormal(candidate / baseline)) {
        row.ratio = candidate / baseline;
    }
}

void record_disagreement(ComparisonRow& row, double of_means, double typical) {
    row.verdict = row.verdict == Verdict::regressed ? Verdict::regressed : Verdict::inconclusive;
    row.remark = fmt::format("the mean changed by {:+.1f}% but the typical run by {:+.1f}%; look for outliers with "
                             "`report --per-run`, or use more runs",
                             100 * std::expm1(of_means), 100 * std::expm1(typical));
}

bool disagree(const ComparisonRow& row, double of_means, double typical, double threshold) {
    const int mean_side = side_of(of_means, threshold);
    const int typical_side = side_of(typical, threshold);
    const bool is_change = row.verdict != Verdict::unchanged && row.verdict != Verdict::inconclusive;
    const bool apart = mean_side != typical_side && is_beyond(of_means - typical, threshold);
    return is_change ? mean_side * typical_side < 0 : apart;
}

void judge_by_threshold(ComparisonRow& row, const Limits& limits) {
    const bool small =
        row.ratio ? !is_beyond(std::log(*row.ratio), limits.threshold) : is_small_difference(row, limits);
    row.verdict = small || is_below_minimum(*row.difference, limits.min_change)
                      ? Verdict::unchanged
                      : verdict_of_change(*row.difference, row.better);
}

void judge_by_difference(ComparisonRow& row, double margin, const Limits& limits) {
    judge_by_threshold(row, limits);
    if (row.verdict != Verdict::unchanged && std::abs(*row.difference) <= margin) {
        row.verdict = Verdict::inconclusive;
        row.remark = "no ratio, and the difference is within the noise; more runs or --min-change would settle it";
    }
}

double Uncertainty::margin(double alpha) const {
    return student_bound(alpha, degrees_of_freedom) * std::sqrt(variance);
}

Uncertainty welch_sum(const Uncertainty& a, const Uncertainty& b) {
    const double variance = a.variance + b.variance;
    const double share = variance > 0 && std::isfinite(variance) ? a.variance / variance : 0.5;
    return {variance, 1 / (share * share / a.degrees_of_freedom + (1 - share) * (1 - share) / b.degrees_of_freedom)};
}

double student_bound(double alpha, double degrees_of_freedom) {
    // Rounding down errs on the wide side, by under 1% from 6 degrees of freedom on.
    const double rounded = std::floor(std::clamp(degrees_of_freedom, 1.0, as_good_as_normal) * 8 + 1e-6) / 8;
    thread_local std::map<std::pair<double, double>, double> known;
    const auto [entry, is_new] = known.try_emplace({alpha, rounded});
    if (is_new) {
        entry->second = student_quantile(1 - alpha, rounded);
    }
    return entry->second;
}

} // namespace pmubench
