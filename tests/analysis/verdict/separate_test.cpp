#include "analysis/verdict/rule.h"
#include "tests/analysis/verdict/verdict_support.h"

#include <cmath>

namespace pmubench::test {
namespace {

TEST(VerdictRule, NeedsBothSizeAndCertainty) {
    const auto verdict = [](double centre, double margin, Better better = Better::lower) {
        return apply_rule(Estimate::around(centre, margin, 0.99), 0.05, better);
    };
    EXPECT_EQ(verdict(0.06, 0.05), Verdict::regressed);
    EXPECT_EQ(verdict(-0.06, 0.05), Verdict::improved);
    EXPECT_EQ(verdict(-0.06, 0.05, Better::higher), Verdict::regressed);
    EXPECT_EQ(verdict(0.06, 0.05, Better::neither), Verdict::changed);
    EXPECT_EQ(verdict(0.06, 0.07), Verdict::inconclusive);
    EXPECT_EQ(verdict(0.04, 0.01), Verdict::unchanged);
    EXPECT_EQ(verdict(0.04, 0.06), Verdict::inconclusive);
}

TEST(VerdictRule, BeyondIsStrictAndNoMatterOfRounding) {
    for (const double base : {1.0, 0.3, 7.7, 20.0, 1e9}) {
        EXPECT_EQ(judge_runs("wall-time", {base}, {base * 1.05}).verdict("wall-time"), Verdict::unchanged) << base;
        EXPECT_EQ(judge_runs("wall-time", {base}, {base * 1.0501}).verdict("wall-time"), Verdict::regressed) << base;
    }
}

TEST(SeparateRule, GivesWelchsIntervalForCounts) {
    const Judged judged = judge_runs("branches", runs_around(1000, 0.01), runs_around(2000, 0.01));
    const ComparisonRow& row = judged.row("branches");
    // t(0.995, 18) = 2.8784; the logs have a standard deviation of 0.010541.
    EXPECT_NEAR(std::log(*row.high / 2), 2.8784 * 0.010541 * std::sqrt(0.2), 1e-5);
    EXPECT_EQ(row.ratio, 2);
    EXPECT_EQ(row.difference, 1000);
    EXPECT_EQ(row.confidence, 0.99);
    EXPECT_EQ(row.threshold, 0.05);
    EXPECT_EQ(row.basis, Basis::separate);
    EXPECT_EQ(row.verdict, Verdict::regressed);
}

TEST(SeparateRule, WidensTimesAndCyclesByTheirSpread) {
    const auto before = runs_around(1000, 0.03);
    const auto after = runs_around(1080, 0.03);
    EXPECT_EQ(judge_runs("branches", before, after).verdict("branches"), Verdict::regressed);
    EXPECT_EQ(judge_runs("cycles:u", before, after).verdict("cycles:u"), Verdict::inconclusive);
    const Judged time = judge_runs("cpu-time", before, after);
    EXPECT_NEAR(std::log(*time.row("cpu-time").high / 1.08), 2.8784 * 0.031632 * std::sqrt(2.2), 1e-4);
    EXPECT_TRUE(contains(time.row("cpu-time").remark, "pmubench ab"));
    EXPECT_EQ(time.count_notes("noisy-times"), 1U);
    EXPECT_EQ(time.outcome(), Outcome::inconclusive);
}

TEST(SeparateRule, UsesAnotherToolsSummary) {
    const auto reported = [](double mean) {
        Series series = series_of("a", {});
        series.column("wall-time").reported = Reported{.mean = mean, .n = 10, .stddev = mean / 100};
        return result_of({series});
    };
    const Judged judged = judge(reported(1), reported(1.1));
    EXPECT_EQ(judged.row("wall-time").basis, Basis::separate);
    EXPECT_EQ(judged.verdict("wall-time"), Verdict::regressed);
    EXPECT_EQ(judge(reported(1), reported(1.02)).verdict("wall-time"), Verdict::unchanged);
}

TEST(SeparateRule, LendsTheSpreadToASideWithOneRun) {
    EXPECT_EQ(judge_runs("cpu-time", runs_around(1, 0.2), {1.2}).verdict("cpu-time"), Verdict::inconclusive);
    EXPECT_EQ(judge_runs("cpu-time", runs_around(1, 0.01), {1.2}).verdict("cpu-time"), Verdict::regressed);
}

TEST(SeparateRule, SharesTheRiskAmongGatedComparisons) {
    Result many;
    for (int i = 0; i < 50; ++i) {
        many.series.push_back(series_of(std::to_string(i), {{"cpu-time", runs_around(1)}}));
    }
    Result slower = many;
    slower.series[0] = series_of("0", {{"cpu-time", runs_around(2)}});
    EXPECT_DOUBLE_EQ(*judge(many, slower).row("cpu-time", "0").confidence, 0.999);
}

TEST(ExactRule, NeedsFiveIdenticalRunsOrAnExactMetric) {
    const Judged five = judge_runs("instructions", runs_around(1000, 0, 5), runs_around(1030, 0, 5));
    EXPECT_EQ(five.row("instructions").basis, Basis::exact);
    EXPECT_EQ(five.verdict("instructions"), Verdict::regressed);
    const Judged two = judge_runs("instructions", {1000, 1000}, {1030, 1030});
    EXPECT_EQ(two.row("instructions").basis, Basis::separate);
    EXPECT_EQ(two.verdict("instructions"), Verdict::unchanged);
    EXPECT_EQ(judge_runs("size", {1000}, {1030}).row("size").basis, Basis::exact);
    const GateOptions any_change{.thresholds = {{.change = 0}}};
    EXPECT_EQ(judge_runs("size", {1e11}, {1e11 + 1}, any_change).verdict("size"), Verdict::regressed);
}

TEST(MinimumChange, HidesSmallAbsoluteDifferences) {
    EXPECT_EQ(judge_runs("page-faults:u", {50}, {69}).verdict("page-faults:u"), Verdict::unchanged);
    EXPECT_EQ(judge_runs("page-faults:u", {50}, {70}).verdict("page-faults:u"), Verdict::regressed);
    EXPECT_EQ(judge_runs("max-rss", {1e6}, {1.5e6}).verdict("max-rss"), Verdict::unchanged);
    EXPECT_EQ(judge_runs("wall-time", {0.0010}, {0.0011}).verdict("wall-time"), Verdict::unchanged);
    EXPECT_EQ(judge_runs("wall-time", runs_around(0.0010), runs_around(0.0011)).verdict("wall-time"),
              Verdict::regressed);
    const GateOptions options{.min_changes = {{"page-faults", 5}}};
    EXPECT_EQ(judge_runs("page-faults:u", {50}, {56}, options).verdict("page-faults:u"), Verdict::regressed);
}

TEST(MinimumChange, DoesNotHideAHarnessesNanoseconds) {
    Result before = result_of({series_of("a", {{"wall-time", {50e-9}}})});
    Result after = result_of({series_of("a", {{"wall-time", {100e-9}}})});
    after.metrics["wall-time"] = describe_metric("wall-time");
    after.metrics["wall-time"].per_iteration = true;
    EXPECT_EQ(judge(before, after).outcome(), Outcome::regressed); // as against a baseline from the history
    before.metrics = after.metrics;
    EXPECT_EQ(judge(before, after).outcome(), Outcome::regressed);
}

TEST(MinimumChange, SaysWhenItsDefaultHidesASingleTime) {
    const Judged hidden = judge_runs("wall-time", {12e-9}, {24e-9});
    EXPECT_EQ(hidden.outcome(), Outcome::passed);
    EXPECT_EQ(hidden.count_notes("below-min-change"), 1U);
    EXPECT_EQ(judge_runs("wall-time", {12e-9}, {12.1e-9}).count_notes("below-min-change"), 0U);
    EXPECT_EQ(judge_runs("wall-time", {12e-9}, {24e-9}, {.min_changes = {{"wall-time", 0}}}).outcome(),
              Outcome::regressed);
}

TEST(ZeroSide, HasNoRatioAndIsJudgedByTheDifference) {
    const std::vector<double> zeros(4, 0);
    EXPECT_EQ(judge_runs("misses", zeros, zeros).verdict("misses"), Verdict::unchanged);
    EXPECT_EQ(judge_runs("misses", zeros, {0, 0, 0, 90}).verdict("misses"), Verdict::inconclusive);
    const Judged appeared = judge_runs("misses", zeros, {100, 101, 99, 100});
    EXPECT_EQ(appeared.verdict("misses"), Verdict::regressed);
    EXPECT_FALSE(appeared.row("misses").ratio);
    EXPECT_TRUE(appeared.comparison.geomean.empty());
}

TEST(ZeroSide, InstructionsThatReadZeroAreAMeasuringProblem) {
    const std::vector<double> zeros(10, 0);
    const Judged judged = judge_runs("instructions", zeros, zeros);
    EXPECT_EQ(judged.outcome(), Outcome::inconclusive);
    EXPECT_TRUE(contains(judged.row("instructions").remark, "read 0"));
    EXPECT_EQ(judge_runs("instructions", runs_around(1e6), zeros).outcome(), Outcome::inconclusive);
}

Result multiplexed_instructions(double count, double spread, std::size_t rotation) {
    Series series = series_of("a", {});
    series.rotation = rotation;
    for (const double value : runs_around(count, spread)) {
        series.column("instructions").add(Reading::counted(value / 2, 1000, 500));
    }
    return result_of({series});
}

TEST(MultiplexedGate, IsInconclusiveUnlessTheOrderWasRotated) {
    const Judged fixed = judge(multiplexed_instructions(1e6, 0.001, 1), multiplexed_instructions(2e6, 0.001, 1));
    EXPECT_EQ(fixed.verdict("instructions"), Verdict::inconclusive);
    EXPECT_EQ(fixed.row("instructions").multiplex, 0.5);
    EXPECT_EQ(judge(multiplexed_instructions(1e6, 0.03, 2), multiplexed_instructions(2e6, 0.03, 2)).outcome(),
              Outcome::regressed);
    EXPECT_EQ(judge(multiplexed_instructions(1e6, 0.03, 2), multiplexed_instructions(1.08e6, 0.03, 2)).outcome(),
              Outcome::inconclusive);
}

TEST(MismeasuredShare, IsShownButNeverGated) {
    Result before = result_of({series_of("a", {{"rate", {0.5}}})});
    Result after = result_of({series_of("a", {{"rate", {1.2}}})});
    before.metrics["rate"] = after.metrics["rate"] = {.unit = units::ratio, .share = true};
    const Judged judged = judge(before, after, {.gates = {"rate"}});
    EXPECT_EQ(judged.row("rate").candidate.value, 1.2);
    EXPECT_FALSE(judged.row("rate").gated);
}

} // namespace
} // namespace pmubench::test
