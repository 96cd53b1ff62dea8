#pragma once

#include "analysis/verdict/comparison.h"

// The one rule that turns an estimate and its interval into a verdict, whatever they come from.
namespace pmubench {

inline constexpr double as_good_as_normal = 1e4; // degrees of freedom
inline constexpr double least_drift = 0.01;      // of a time, between measurements that were made apart

// The smallest change that is flagged.
struct Limits {
    double threshold = 0;  // a fraction
    double min_change = 0; // in the metric's unit
};

// A change as ln(candidate / baseline), so that swapping the sides only flips its sign.
struct Estimate {
    double centre = 0, low = 0, high = 0;
    double confidence = 0;

    static Estimate around(double centre, double margin, double confidence) {
        return {centre, centre - margin, centre + margin, confidence};
    }
    bool excludes_zero() const { return low > 0 || high < 0; }
    bool within(double threshold) const;
};

// Strictly, in either direction, and not by a rounding error: ln(1.05) is not beyond 0.05.
bool is_beyond(double log_change, double threshold);
// -1 or 1 for a change beyond the threshold, else 0.
int side_of(double log_change, double threshold);
bool is_below_minimum(double difference, double min_change);

// `regressed`, `improved` or `changed`, by the sign of a change that is real.
Verdict verdict_of_change(double change, Better better);
Verdict verdict_of_states(State baseline, State candidate);

// A change when the estimate is beyond the threshold and the interval excludes zero; `unchanged` when the estimate
// is within it and the interval within twice as much; else `inconclusive`.
Verdict apply_rule(const Estimate& estimate, double threshold, Better better);

// Sets the row's ratio and its interval.
void record_estimate(ComparisonRow& row, const Estimate& estimate);
// Sets both values, their difference and, where both are positive, their ratio.
void record_values(ComparisonRow& row, double baseline, double candidate);

// Says how the mean and the typical run changed, both as logs of ratios. The row no longer passes: a regression
// stands, and any other verdict becomes inconclusive.
void record_disagreement(ComparisonRow& row, double of_means, double typical);
// Whether the two point opposite ways or, for a row that is no change, only one of them shows one.
bool disagree(const ComparisonRow& row, double of_means, double typical, double threshold);

// The next two judge a row whose values are recorded. By the threshold alone, for `exact` and `single`:
void judge_by_threshold(ComparisonRow& row, const Limits& limits);
// With no ratio, by the difference and the half-width of its interval:
void judge_by_difference(ComparisonRow& row, double margin, const Limits& limits);

// One side's share in the uncertainty of a change, or that of both.
struct Uncertainty {
    double variance = 0;
    double degrees_of_freedom = as_good_as_normal;

    double margin(double alpha) const; // the half-width of the interval with `alpha` in each tail
};
// Of the difference of two independent sides, by Welch's approximation.
Uncertainty welch_sum(const Uncertainty& a, const Uncertainty& b);

// Student's quantile that leaves `alpha` in the upper tail. Remembered, as large comparisons ask it for every row.
double student_bound(double alpha, double degrees_of_freedom);

} // namespace pmubench
