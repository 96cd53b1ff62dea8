#include "analysis/verdict/paired.h"

#include "analysis/stats/statistics.h"
#include "analysis/verdict/signed_rank.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

// The rule and its measured error rates are in docs/verdicts.md; tests/analysis/verdict/replay_test.cpp holds it to
// them.
namespace pmubench {
namespace {

// Each alpha is for one tail.
constexpr double paired_change_alpha = 0.001;
constexpr double paired_unchanged_alpha = 0.005;
constexpr double paired_family_alpha = 0.05;
constexpr double quiet_share_of_alpha = 0.25;

constexpr std::size_t pairs_for_unchanged = 15; // ten would miss a slowdown of one run in ten a third of the time
constexpr std::size_t pairs_for_totals = 20;
constexpr std::size_t pairs_for_quiet_quarter = 45;

Estimate student_estimate(const std::vector<double>& values, double alpha) {
    const Moments moments = moments_of(values);
    const auto n = static_cast<double>(moments.n);
    return Estimate::around(moments.mean, student_bound(alpha, n - 1) * moments.stddev.value_or(0) / std::sqrt(n),
                            1 - 2 * alpha);
}

// The half-width of the interval of the mean of `candidate_weight * candidate - baseline_weight * baseline`.
double weighted_margin(const Pairs& pairs, double baseline_weight, double candidate_weight, double alpha) {
    std::vector<double> differences(pairs.size());
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        differences[i] = candidate_weight * pairs.candidate[i] - baseline_weight * pairs.baseline[i];
    }
    const Estimate estimate = student_estimate(differences, alpha);
    return estimate.high - estimate.centre;
}

class PairedJudge {
  public:
    PairedJudge(ComparisonRow& row, const Pairs& pairs, const Pairs& means, double threshold, const Look& look)
        : row_(row), pairs_(pairs), means_(means), threshold_(threshold), last_(look.last),
          comparisons_(static_cast<double>(std::max<std::size_t>(look.comparisons, 1))) {}

    double change_alpha() const {
        return std::min(paired_change_alpha, paired_family_alpha / (paired_looks.size() * comparisons_));
    }
    void judge_typical_run();
    void judge_total();

  private:
    Estimate total_change(double alpha) const;
    Estimate few_pairs_estimate(const std::vector<double>& changes) const;
    std::optional<Estimate> ranked_estimate(const SignedRanks& ranks, double alpha) const;
    bool settle(const std::optional<Estimate>& estimate);
    void settle_finally(const Estimate& open, const std::optional<Estimate>& narrower);
    bool settle_by_quiet_quarter();
    std::string what_would_settle(const Estimate& estimate) const;

    ComparisonRow& row_;
    const Pairs& pairs_;
    const Pairs& means_;
    double threshold_;
    bool last_;
    double comparisons_;
};

// The change in the sum over all runs, with its interval by the delta method.
Estimate PairedJudge::total_change(double alpha) const {
    const double baseline = moments_of(means_.baseline).mean;
    const double candidate = moments_of(means_.candidate).mean;
    if (baseline <= 0 || candidate <= 0) { // only runs without a partner were positive
        return Estimate::around(0, HUGE_VAL, 1 - 2 * alpha);
    }
    return Estimate::around(std::log(candidate) - std::log(baseline),
                            weighted_margin(means_, 1 / baseline, 1 / candidate, alpha), 1 - 2 * alpha);
}

// Long benchmarks allow only a few pairs. When each shows a large change there is one, however much they vary.
Estimate PairedJudge::few_pairs_estimate(const std::vector<double>& changes) const {
    const Estimate estimate =
        student_estimate(changes, std::min(paired_unchanged_alpha, paired_family_alpha / (2 * comparisons_)));
    const Moments all = moments_of(changes);
    const double large = std::max(10 * threshold_, 0.05);
    if (!estimate.excludes_zero() && all.n >= 3 && all.min * all.max > 0 && is_beyond(all.min, large) &&
        is_beyond(all.max, large)) {
        return {all.mean, all.min, all.max, 1 - std::ldexp(2.0, -static_cast<int>(all.n))};
    }
    return estimate;
}

std::optional<Estimate> PairedJudge::ranked_estimate(const SignedRanks& ranks, double alpha) const {
    return ranks.estimate(is_beyond(ranks.centre(), threshold_) ? alpha : paired_unchanged_alpha);
}

bool PairedJudge::settle(const std::optional<Estimate>& estimate) {
    row_.verdict = estimate ? apply_rule(*estimate, threshold_, row_.better) : Verdict::inconclusive;
    if (row_.verdict == Verdict::inconclusive) {
        return false;
    }
    record_estimate(row_, *estimate);
    return true;
}

// With no more runs to come, an interval within twice the threshold is enough, wherever its centre lies.
void PairedJudge::settle_finally(const Estimate& open, const std::optional<Estimate>& narrower) {
    if (last_ && narrower && narrower->within(2 * threshold_)) {
        record_estimate(row_, *narrower);
        row_.verdict = Verdict::unchanged;
    } else {
        record_estimate(row_, open);
        row_.remark = what_would_settle(open);
    }
}

// Other work on the machine only ever adds time, and comes in spells. The pairs that it spared still tell.
bool PairedJudge::settle_by_quiet_quarter() {
    if (pairs_.size() < pairs_for_quiet_quarter || row_.better == Better::neither) {
        return false;
    }
    const SignedRanks ranks(pairs_.quietest_quarter(row_.better).log_ratios());
    if (!settle(ranked_estimate(ranks, quiet_share_of_alpha * change_alpha()))) {
        return false;
    }
    row_.remark = "by the quietest quarter of the pairs";
    return true;
}

void PairedJudge::judge_typical_run() {
    const std::vector<double> changes = pairs_.log_ratios();
    if (changes.empty()) { // some run counted 0
        const Estimate narrower = total_change(paired_unchanged_alpha);
        const Estimate estimate = is_beyond(narrower.centre, threshold_) ? total_change(change_alpha()) : narrower;
        if (!settle(estimate)) {
            settle_finally(estimate, narrower);
        }
        return;
    }
    const SignedRanks ranks(changes);
    if (const std::optional<Estimate> ranked = ranked_estimate(ranks, change_alpha())) {
        if (!settle(ranked) && !settle_by_quiet_quarter()) {
            settle_finally(*ranked, ranks.estimate(paired_unchanged_alpha));
        }
    } else if (const Estimate few = few_pairs_estimate(changes); !settle(last_ ? std::optional(few) : std::nullopt)) {
        settle_finally(few, few);
    }
}

// Ranks do not see a change that strikes one run in ten, but the total does.
void PairedJudge::judge_total() {
    const Estimate total = total_change(change_alpha());
    const double typical = row_.ratio ? std::log(*row_.ratio) : 0;
    const bool opposed =
        row_.verdict != Verdict::inconclusive && side_of(typical, threshold_) * side_of(total.centre, threshold_) < 0;
    if (pairs_.size() >= pairs_for_totals && is_beyond(total.centre, threshold_) && total.excludes_zero()) {
        if (row_.verdict != verdict_of_change(total.centre, row_.better) && row_.verdict != Verdict::regressed) {
            settle(total);
            row_.remark = "by the total over all runs; not every run shows it";
        }
    } else if (row_.verdict == Verdict::unchanged && is_beyond(total.centre, last_ ? 2 * threshold_ : threshold_)) {
        record_estimate(row_, total);
        record_disagreement(row_, total.centre, typical);
    } else if (row_.verdict == Verdict::unchanged && !last_ && pairs_.size() < pairs_for_unchanged) {
        row_.verdict = Verdict::inconclusive;
    }
    if (opposed) {
        record_disagreement(row_, total.centre, typical);
    }
}

std::string PairedJudge::what_would_settle(const Estimate& estimate) const {
    if (row_.layouts) {
        return "not settled; more --layouts or --max-time, or a larger --threshold, may settle it";
    }
    if (pairs_.size() < paired_looks.front()) {
        return "too few runs; --runs 10 or more may settle it";
    }
    const double size = std::abs(estimate.centre);
    const double room = is_beyond(size, threshold_) ? size : std::log1p(2 * threshold_) - size;
    const double shrink = (estimate.high - estimate.low) / 2 / room;
    const double runs = std::ceil(static_cast<double>(pairs_.size()) * std::max(1.5, shrink * shrink) / 10) * 10;
    const double wider = std::max(std::expm1(size), std::expm1(std::max(-estimate.low, estimate.high)) / 2);
    const std::string more = runs < 10000 ? fmt::format("--runs {:.0f}", runs) : "a quieter machine";
    const std::string looser = wider < 1 ? fmt::format(" or --threshold {:.0f}%", std::floor(100 * wider) + 1) : "";
    return fmt::format("too noisy; {}{} may settle it", more, looser);
}

} // namespace

void judge_paired(ComparisonRow& row, const Pairs& pairs, const Limits& limits, const Look& look) {
    judge_paired(row, pairs, pairs, limits, look);
}

void judge_paired(ComparisonRow& row, const Pairs& typical, const Pairs& means, const Limits& limits,
                  const Look& look) {
    PairedJudge judge(row, typical, means, limits.threshold, look);
    if (!row.ratio) {
        judge_by_difference(row, weighted_margin(means, 1, 1, judge.change_alpha()), limits);
        return;
    }
    judge.judge_typical_run();
    judge.judge_total();
    const double typical_difference = median_of(typical.candidate) - median_of(typical.baseline);
    if (is_below_minimum(*row.difference, limits.min_change) &&
        is_below_minimum(typical_difference, limits.min_change)) {
        row.verdict = Verdict::unchanged;
        row.remark.clear();
    }
}

bool may_yet_settle(const ComparisonRow& row) {
    return row.verdict == Verdict::inconclusive && row.basis == Basis::paired && !row.doubted;
}

} // namespace pmubench
