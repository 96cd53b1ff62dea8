#include "analysis/stats/statistics.h"
#include "analysis/stats/summary.h"
#include "tests/support/support.h"

#include <cmath>
#include <random>

namespace pmubench::test {
namespace {

Column column_holding(const std::vector<Reading>& readings) {
    Column column("event");
    for (const Reading& reading : readings) {
        column.add(reading);
    }
    return column;
}

TEST(Statistics, CondensesFiveRuns) {
    const Statistics found = condense(series_of("a", {{"m", {1000, 5000, 3000, 2000, 4000}}}).columns[0]);
    EXPECT_EQ(found.n, 5U);
    EXPECT_EQ(found.mean, 3000);
    EXPECT_NEAR(found.stddev.value(), 1581.1388, 1e-4);
    EXPECT_EQ(found.median, 3000);
    EXPECT_EQ(found.min, 1000);
    EXPECT_EQ(found.max, 5000);
    EXPECT_NEAR(found.high.value(), 3000 + 2.776445 * 1581.1388 / std::sqrt(5), 1e-2);
    EXPECT_EQ(found.multiplex, 1);
}

TEST(Statistics, MedianOfTwoLiesBetweenThem) {
    EXPECT_EQ(median_of({20, 10}), 15);
    EXPECT_DOUBLE_EQ(quantile_of({5, 1, 4, 2, 3}, 0.8), 4.2);
}

TEST(Statistics, KeepsTheSpreadOfHugeCounts) {
    const std::vector<double> values{1e15 + 1, 1e15 + 2, 1e15 + 3};
    EXPECT_DOUBLE_EQ(moments_of(values).stddev.value(), 1);
}

TEST(Statistics, OneRunHasNoSpreadOrInterval) {
    const Statistics found = condense(column_holding({Reading::of(7.0)}));
    EXPECT_EQ(found.mean, 7);
    EXPECT_FALSE(found.stddev);
    EXPECT_FALSE(found.low);
}

TEST(Statistics, ScalesHugeCountsExactly) {
    const Reading reading = Reading::counted(4e12, 3'600'000'000'000, 1'800'000'000'000);
    EXPECT_EQ(reading.value(), 8e12);
    EXPECT_EQ(condense(column_holding({reading})).mean, 8e12);
    EXPECT_EQ(condense(column_holding({reading})).multiplex, 0.5);
}

TEST(Statistics, PoolsMultiplexedRunsWithThoseThatNeverGotATurn) {
    const Statistics found = condense(
        column_holding({Reading::counted(900, 100, 90), Reading::counted(300, 100, 10), Reading::counted(0, 100, 0)}));
    EXPECT_DOUBLE_EQ(found.mean.value(), 1200); // the scaled runs, 1000 and 3000, would give 2000
    EXPECT_DOUBLE_EQ(found.multiplex.value(), 1.0 / 3);
    EXPECT_EQ(found.n, 2U);
}

TEST(Statistics, MissingIsNeverZero) {
    const Statistics partly = condense(column_holding({Reading::of(4.0), Reading::absent(Missing::failed)}));
    EXPECT_EQ(partly.mean, 4);
    EXPECT_EQ(partly.n, 1U);
    const Statistics never =
        condense(column_holding({Reading::absent(Missing::failed), Reading::absent(Missing::not_permitted)}));
    EXPECT_EQ(never.missing, Missing::not_permitted);
    EXPECT_FALSE(never.mean);
    EXPECT_EQ(condense(column_holding({Reading::counted(0, 10, 10)})).mean, 0);
}

TEST(Statistics, IntervalCoversTheTrueMeanNineteenTimesInTwenty) {
    std::mt19937 random(1);
    std::normal_distribution<double> noise(100, 10);
    int covered = 0;
    for (int trial = 0; trial < 2000; ++trial) {
        const Statistics found = condense(
            column_holding({Reading::of(noise(random)), Reading::of(noise(random)), Reading::of(noise(random))}));
        covered += found.low < 100 && 100 < found.high ? 1 : 0;
    }
    EXPECT_NEAR(covered, 1900, 35);
}

TEST(Summary, GivesTheWorstStateAndANoteForEachFailure) {
    Series series{.key = {"sort", {{"size", "10"}}}, .failures = {{2, "run 2 exited with status 43", "oops"}}};
    for (const State state : {State::pass, State::fail, State::xfail}) {
        series.column(metrics::exec_status).add(Reading::of(state));
    }
    const Result result = result_of({series});
    const Summary summary = summarize(result);
    EXPECT_EQ(summary.rows.at(0).state, State::fail);
    EXPECT_FALSE(summary.rows.at(0).statistics.mean);
    EXPECT_EQ(summary.notes.at(0).message, "sort size=10: run 2 exited with status 43:\noops");
    EXPECT_EQ(summary.notes.at(0).benchmark, "sort");
}

} // namespace
} // namespace pmubench::test
