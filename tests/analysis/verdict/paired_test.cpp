#include "analysis/verdict/compare.h"
#include "analysis/verdict/saved_gate.h"
#include "analysis/verdict/signed_rank.h"
#include "tests/analysis/verdict/verdict_support.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace pmubench::test {
namespace {

Result paired_times(const std::vector<double>& baseline, const std::vector<double>& candidate,
                    Design::Kind kind = Design::Kind::paired) {
    return variants_of({series_of("a", {{"wall-time", baseline}}), series_of("a", {{"wall-time", candidate}})}, kind);
}

Verdict paired_verdict(const std::vector<double>& baseline, const std::vector<double>& candidate) {
    return judge_sides(paired_times(baseline, candidate)).verdict("wall-time");
}

TEST(SignedRanks, HaveThePublishedCriticalValues) {
    // The largest sums that are significant, from the usual tables, are one less.
    EXPECT_EQ(signed_rank_tail(7, 0.005), 0U);
    EXPECT_EQ(signed_rank_tail(10, 0.005), 4U);
    EXPECT_EQ(signed_rank_tail(10, 0.025), 9U);
    EXPECT_EQ(signed_rank_tail(20, 0.005), 38U);
    EXPECT_EQ(signed_rank_tail(30, 0.025), 138U);
    EXPECT_EQ(signed_rank_tail(10, 0.001), 1U);
    EXPECT_NEAR(static_cast<double>(signed_rank_tail(151, 0.001) - signed_rank_tail(150, 0.001)), 59, 10);
}

TEST(SignedRanks, AgreeWithListingAllAverages) {
    std::mt19937 random(3);
    for (std::size_t n = 8; n < 40; ++n) {
        std::vector<double> values(n);
        std::ranges::generate(values,
                              [&] { return static_cast<double>(random() % (n % 2 == 0 ? 7 : 100000)) / 3 - 1; });
        std::vector<double> averages;
        for (std::size_t i = 0; i < n; ++i) {
            for (std::size_t j = i; j < n; ++j) {
                averages.push_back((values[i] + values[j]) / 2);
            }
        }
        std::ranges::sort(averages);
        const Estimate estimate = SignedRanks(values).estimate(0.005).value();
        const std::size_t tail = signed_rank_tail(n, 0.005);
        EXPECT_EQ(estimate.centre, (averages[averages.size() / 2] + averages[(averages.size() - 1) / 2]) / 2);
        EXPECT_EQ(estimate.low, averages[tail - 1]);
        EXPECT_EQ(estimate.high, averages[averages.size() - tail]);
    }
}

TEST(PairedRule, SeesThroughDriftThatBothSidesShare) {
    std::vector<double> before, same, slower;
    for (int pair = 0; pair < 20; ++pair) {
        const int first = pair % 2;
        before.push_back(std::pow(1.01, 2 * pair + first));
        same.push_back(std::pow(1.01, 2 * pair + 1 - first));
        slower.push_back(same.back() * 1.03);
    }
    EXPECT_EQ(paired_verdict(before, same), Verdict::unchanged);
    const Judged judged = judge_sides(paired_times(before, slower));
    EXPECT_EQ(judged.verdict("wall-time"), Verdict::regressed);
    EXPECT_EQ(judged.row("wall-time").basis, Basis::paired);
    EXPECT_EQ(judged.row("wall-time").threshold, 0.02);
    EXPECT_NEAR(*judged.row("wall-time").ratio, 1.03, 1e-9);
    EXPECT_EQ(paired_verdict(slower, before), Verdict::improved);
}

TEST(PairedRule, AnswersFromFewRunsOfALongBenchmark) {
    EXPECT_EQ(paired_verdict({100, 100, 100}, {110, 110.1, 109.9}), Verdict::regressed);
    EXPECT_EQ(paired_verdict({100, 100, 100}, {100, 100.1, 99.9}), Verdict::unchanged);
    EXPECT_EQ(paired_verdict({100, 100, 100}, {125, 200, 400}), Verdict::regressed);
    EXPECT_EQ(paired_verdict({100, 100}, {125, 400}), Verdict::inconclusive);
    const Judged open = judge_sides(paired_times({100, 100, 100}, {115, 200, 400}));
    EXPECT_EQ(open.verdict("wall-time"), Verdict::inconclusive);
    EXPECT_TRUE(contains(open.row("wall-time").remark, "--runs"));
}

TEST(PairedRule, NoticesASlowdownOfOneRunInTen) {
    const auto struck = [](std::size_t pairs) {
        std::vector<double> slow = runs_around(1, 0.001, pairs);
        for (std::size_t i = 0; i < pairs; i += 10) {
            slow[i] = 2;
        }
        return judge_sides(paired_times(std::vector<double>(pairs, 1), slow));
    };
    EXPECT_EQ(struck(30).verdict("wall-time"), Verdict::inconclusive);
    const Judged found = struck(100);
    EXPECT_EQ(found.verdict("wall-time"), Verdict::regressed);
    EXPECT_NEAR(*found.row("wall-time").ratio, 1.1, 0.001);
}

TEST(PairedRule, EitherTheTotalOrMostRunsBeingWorseIsARegression) {
    std::vector<double> fitful = runs_around(0.95, 0.001, 150);
    for (std::size_t i = 0; i < fitful.size(); i += 10) {
        fitful[i] = 3;
    }
    EXPECT_EQ(paired_verdict(runs_around(1, 0.002, 150), fitful), Verdict::regressed);
    EXPECT_EQ(paired_verdict(fitful, runs_around(1, 0.002, 150)), Verdict::regressed);
}

TEST(PairedRule, AsksForMoreRunsWhenManyComparisonsShareTheRisk) {
    const Result result = paired_times(runs_around(1), runs_around(1.5, 0.002));
    EXPECT_EQ(look_at_variants(result, {}, {1, false}).outcome, Outcome::regressed);
    EXPECT_EQ(look_at_variants(result, {}, {20, false}).outcome, Outcome::inconclusive);
    EXPECT_EQ(look_at_variants(result, {}, {20, true}).outcome, Outcome::regressed);
}

TEST(PairedRule, PoolsEachRotationAndDropsPairsWithAFailedRun) {
    Column before("x"), after("x");
    for (const double raw : {10.0, 30.0, 20.0, 20.0, 99.0}) {
        before.add(Reading::counted(raw, 100, 50));
        after.add(raw == 30 ? Reading::absent(Missing::failed) : Reading::counted(raw, 100, 50));
    }
    EXPECT_EQ(pair_runs(before, before, 2).baseline, (std::vector<double>{80.0 / 2, 80.0 / 2}));
    EXPECT_EQ(pair_runs(before, after).baseline, (std::vector<double>{20, 40, 40, 198}));
}

TEST(PairedRule, ComparesEachFurtherVariantWithTheFirst) {
    const auto side = [](double seconds) { return series_of("a", {{"cpu-time", runs_around(seconds)}}); };
    const Judged judged = judge_sides(variants_of({side(2), side(1), side(4)}));
    EXPECT_EQ(judged.verdict("cpu-time", "a variant=1"), Verdict::improved);
    EXPECT_EQ(judged.verdict("cpu-time", "a variant=2"), Verdict::regressed);
}

TEST(PairedRule, RepeatsTheSavedGateUnlessToldOtherwise) {
    Result result = paired_times(runs_around(1), runs_around(1.1));
    save_gate(result.design, {.thresholds = {{.change = 0.01}, {.metric = "wall-time", .change = 0.2}}});
    EXPECT_EQ(judge_sides(result).outcome(), Outcome::passed);
    EXPECT_EQ(judge_sides(result, {.thresholds = {{.change = 0.05}}}).outcome(), Outcome::regressed);
    EXPECT_EQ(judge_sides(result, {.file_thresholds = {{.change = 0.05}}}).outcome(), Outcome::regressed);
}

Result wrapped_times(double native, double tool) {
    return paired_times(runs_around(native), runs_around(tool, 0.002), Design::Kind::overhead);
}

TEST(OverheadVerdict, IsNoFailureBelowTheLimit) {
    const Judged judged = judge_sides(wrapped_times(1, 15));
    EXPECT_NEAR(*judged.row("wall-time").ratio, 15, 1e-3);
    EXPECT_EQ(judged.outcome(), Outcome::passed);
    EXPECT_EQ(judge_sides(wrapped_times(1, 15), {.max_overhead = 20}).outcome(), Outcome::passed);
    EXPECT_EQ(judge_sides(wrapped_times(1, 21), {.max_overhead = 20}).outcome(), Outcome::regressed);
    EXPECT_EQ(judge_sides(wrapped_times(1, 20), {.max_overhead = 20}).outcome(), Outcome::inconclusive);
}

TEST(OverheadVerdict, ASuitesThresholdsJudgeOnlyTheChangeInTheFactor) {
    Result result = wrapped_times(1, 15);
    result.thresholds = {{.change = 0.3}};
    EXPECT_EQ(judge_sides(result).outcome(), Outcome::passed);
    EXPECT_EQ(judge(wrapped_times(1, 12), result).outcome(), Outcome::passed);
    EXPECT_EQ(judge(wrapped_times(1, 10), result).outcome(), Outcome::regressed);
    save_gate(result.design, {.thresholds = {{.change = 0.3}}});
    EXPECT_EQ(judge_sides(result).outcome(), Outcome::regressed);
}

TEST(OverheadVerdict, ComparesFactorsSoThatASlowerMachineIsNoRegression) {
    const Judged slower_machine = judge(wrapped_times(10, 15), wrapped_times(20, 30));
    EXPECT_EQ(slower_machine.verdict("wall-time"), Verdict::unchanged);
    EXPECT_NEAR(*slower_machine.row("wall-time").candidate.value, 1.5, 1e-4);
    const Judged slower_tool = judge(wrapped_times(10, 15), wrapped_times(10, 18));
    EXPECT_NEAR(*slower_tool.row("wall-time").ratio, 1.2, 1e-9);
    EXPECT_EQ(slower_tool.outcome(), Outcome::regressed);
}

TEST(OverheadVerdict, TakesStartUpOut) {
    for (const double work : {0.004, 0.04, 0.4}) {
        Result result = wrapped_times(0.0004 + work, 0.5 + 16 * work);
        result.design.settings[design_settings::startup] = "app 0";
        for (Series idle : wrapped_times(0.0004, 0.5).series) {
            idle.key.labels[labels::startup] = "app 0";
            result.series.push_back(idle);
        }
        const Judged judged = judge_sides(result);
        ASSERT_EQ(judged.comparison.rows.size(), 1U);
        EXPECT_NEAR(judged.row("wall-time").net_ratio.value(), 16, 0.01);
    }
}

} // namespace
} // namespace pmubench::test
