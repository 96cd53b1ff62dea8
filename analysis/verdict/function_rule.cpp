#include "analysis/verdict/function_rule.h"

#include "analysis/stats/statistics.h"

#include <algorithm>
#include <cmath>

// A function's value errs in two ways: by chance in where the samples fall, and from run to run. The spread of the
// runs holds both, but a few runs can hide either. So the interval is the wider of two: one from the spread, and
// one from the sample counts, taken as Poisson. Means are compared, not medians, as they add up to the whole.
namespace pmubench {
namespace {

constexpr double function_alpha = 0.005; // in each tail; for a change, shared among the sizeable functions
constexpr double drift_of_a_single_profile = 0.05;
constexpr double share_that_must_be_settled = 0.05;

// Variances of the change: of its logarithm where there is a ratio, else of the difference.
struct FunctionError {
    Uncertainty of_counts, of_runs;

    double margin(double alpha) const { return std::max(of_counts.margin(alpha), of_runs.margin(alpha)); }
};

struct FunctionSide {
    double mean, runs;
    double unit;              // the mean where there is a ratio, else 1
    double sampling_variance; // of one run
    std::optional<double> stddev;

    FunctionSide(const SideSample& sample, const Column& column, bool relative)
        : mean(sample.mean), runs(static_cast<double>(sample.n.value_or(1))), unit(relative ? mean : 1),
          sampling_variance(std::max(mean, column.sample_weight / runs) * column.sample_weight), stddev(sample.stddev) {
    }

    double count_variance() const { return sampling_variance / runs / (unit * unit); }

    // As for whole benchmarks, times measured apart may drift by a whole run-to-run spread, less its sampling part.
    double run_variance(bool drifts) const {
        if (!stddev) {
            return count_variance() + std::pow(drift_of_a_single_profile * mean / unit, 2);
        }
        const double spread = *stddev * *stddev;
        const double drift = std::max(spread - sampling_variance, std::pow(least_drift * mean, 2));
        return (spread / runs + (drifts ? drift : 0)) / (unit * unit);
    }
    double freedom() const { return stddev ? std::max(runs - 1, 1.0) : as_good_as_normal; }
};

FunctionError paired_function_error(const FunctionSide& before, const FunctionSide& after, const Pairs& pairs) {
    std::vector<double> changes;
    for (std::size_t run = 0; run < pairs.size(); ++run) {
        changes.push_back(pairs.candidate[run] / after.unit - pairs.baseline[run] / before.unit);
    }
    const auto runs = static_cast<double>(pairs.size());
    return {{before.count_variance() + after.count_variance()},
            {std::pow(moments_of(changes).stddev.value_or(0), 2) / runs, runs - 1}};
}

FunctionError separate_function_error(const FunctionSide& before, const FunctionSide& after, bool drifts) {
    return {{before.count_variance() + after.count_variance()},
            welch_sum({before.run_variance(drifts), before.freedom()}, {after.run_variance(drifts), after.freedom()})};
}

void judge_function_change(ComparisonRow& row, const FunctionError& error, const Limits& limits,
                           const FunctionStanding& standing) {
    const double change_alpha = function_alpha / static_cast<double>(standing.peers);
    bool counts_differ = false;
    if (row.ratio) {
        const double change = std::log(*row.ratio);
        const bool beyond = is_beyond(change, limits.threshold);
        const double alpha = beyond ? change_alpha : function_alpha;
        const Estimate estimate = Estimate::around(change, error.margin(alpha), 1 - 2 * alpha);
        record_estimate(row, estimate);
        row.verdict = is_below_minimum(*row.difference, limits.min_change)
                          ? Verdict::unchanged
                          : apply_rule(estimate, limits.threshold, row.better);
        counts_differ = beyond && error.of_counts.variance > 0 && std::abs(change) > error.of_counts.margin(alpha);
    } else {
        judge_by_difference(row, error.margin(change_alpha), limits);
    }
    if (row.verdict == Verdict::inconclusive) {
        row.remark = error.of_runs.variance > 2 * error.of_counts.variance || error.of_runs.degrees_of_freedom < 4
                         ? "too noisy; raise --profile-runs"
                         : "too few samples; raise --profile-runs";
        // A profile always has a tail that is too small to settle, which must not hold up the gate.
        row.gated = row.gated && (counts_differ || standing.share >= share_that_must_be_settled);
    }
}

} // namespace

bool judge_function(ComparisonRow& row, const SeriesPair& pair, const SideSample& before, const SideSample& after,
                    const Judging& judging) {
    row.gated = row.gated && !pair.standing.is_other;
    const bool sampled = row.baseline.column->sample_weight > 0 || row.candidate.column->sample_weight > 0;
    const bool varies = before.stddev.value_or(0) > 0 || after.stddev.value_or(0) > 0;
    if (judging.policy.info(row.metric).exact || (!sampled && !varies)) {
        return false;
    }
    const FunctionSide baseline(before, *row.baseline.column, row.ratio.has_value());
    const FunctionSide candidate(after, *row.candidate.column, row.ratio.has_value());
    const Pairs pairs = judging.paired ? pair_runs(*row.baseline.column, *row.candidate.column) : Pairs{};
    if (pairs.size() > 1) {
        row.basis = Basis::paired;
    } else {
        row.basis = before.stddev || after.stddev ? Basis::separate : Basis::single;
    }
    const Limits limits = judging.policy.limits(*row.key, row.metric, row.basis);
    row.threshold = limits.threshold;
    judge_function_change(row,
                          row.basis == Basis::paired
                              ? paired_function_error(baseline, candidate, pairs)
                              : separate_function_error(baseline, candidate, judging.policy.info(row.metric).drifts),
                          limits, pair.standing);
    if (pair.standing.unlike && row.verdict != Verdict::unchanged) {
        row.verdict = Verdict::inconclusive;
        row.remark = "sums different functions on each side";
    }
    return true;
}

} // namespace pmubench
