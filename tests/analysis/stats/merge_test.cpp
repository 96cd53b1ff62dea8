#include "analysis/stats/merge.h"
#include "analysis/stats/statistics.h"
#include "tests/support/support.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace pmubench::test {
namespace {

TEST(Merge, PoolsRepeatsAndKeepsRunsAligned) {
    const Result merged = merge({result_of({series_of("a", {{"x", {1, 2}}})}),
                                 result_of({series_of("a", {{"x", {3}}, {"y", {9}}}), series_of("b", {{"x", {5}}})})});
    ASSERT_EQ(merged.series.size(), 2U);
    EXPECT_EQ(merged.series[0].find("x")->values(), (std::vector<double>{1, 2, 3}));
    const Column& late = *merged.series[0].find("y");
    EXPECT_EQ(late[0].missing, Missing::not_counted);
    EXPECT_EQ(late[2].value(), 9);
}

TEST(Merge, PoolsASummaryWithoutInventingRuns) {
    Series summary{.key = {"a"}};
    summary.column("x").reported = Reported{.mean = 2, .n = 3, .stddev = 1}; // of 1, 2 and 3
    const Result merged = merge({result_of({summary}), result_of({series_of("a", {{"x", {4, 5}}})})});
    const Column& column = merged.series.at(0).columns.at(0);
    EXPECT_EQ(column.size(), 0U);
    EXPECT_EQ(condense(column).n, 5U);
    EXPECT_DOUBLE_EQ(condense(column).mean.value(), 3);
    EXPECT_DOUBLE_EQ(condense(column).stddev.value(), std::sqrt(2.5));
}

TEST(Merge, TheOrderOfTheFilesChangesNothing) {
    std::mt19937 random(1);
    std::vector<Result> parts;
    for (int i = 0; i < 12; ++i) {
        const auto value = [&] { return static_cast<double>(1 + random() % 100); };
        Result& part = parts.emplace_back(result_of({series_of(i % 2 == 0 ? "a" : "b", {{"x", {value(), value()}}})}));
        part.metrics["x"].better = i == 7 ? Better::higher : Better::lower;
        if (i % 3 == 0) {
            part.series[0].column("y").reported = Reported{.mean = value(), .n = 4, .stddev = 2};
        } else if (i % 5 != 0) {
            part.series[0].column("y").add(Reading::of(value()));
        }
    }
    const Result first = merge(parts);
    for (int trial = 0; trial < 20; ++trial) {
        std::shuffle(parts.begin(), parts.end(), random);
        const Result merged = merge(parts);
        EXPECT_EQ(merged.info("x").better, Better::higher);
        for (const Series& series : merged.series) {
            for (const Column& column : series.columns) {
                const Statistics expected =
                    condense(*first.series.at(series.key.benchmark == "a" ? 0 : 1).find(column.metric));
                const Statistics found = condense(column);
                EXPECT_EQ(found.n, expected.n);
                EXPECT_NEAR(found.mean.value(), expected.mean.value(), 1e-9);
                EXPECT_NEAR(found.stddev.value(), expected.stddev.value(), 1e-9);
            }
        }
    }
}

TEST(Merge, IsLiveIfAnyPartIs) {
    const Result live = result_of({series_of("a", {{"x", {1}}})});
    Result imported = live;
    imported.context.source = "table";
    EXPECT_EQ(merge({imported, live}).context.source, "");
    EXPECT_EQ(merge({live, imported}).context.source, "");
}

TEST(Merge, NeverPoolsDifferentCpus) {
    std::vector<Result> parts(2, result_of({series_of("a", {{"x", {1}}})}));
    parts[0].context.cpu = "old";
    parts[1].context.cpu = "new";
    const Result merged = merge(parts);
    ASSERT_EQ(merged.series.size(), 2U);
    EXPECT_EQ(merged.series[1].key.title(), "a machine=new");
    EXPECT_EQ(merged.notes.at(0).code.text(), "mixed-machines");
}

TEST(Merge, NeverPoolsRegionsWithWholeRuns) {
    std::vector<Result> parts(2, result_of({series_of("a", {{"x", {1}}})}));
    parts[1].context.details["regions"] = "true";
    EXPECT_TRUE(contains(error_of([&] { merge(parts); }), "only some runs of 'a' are measured with --regions"));
}

TEST(Merge, RefusesDifferentUnits) {
    std::vector<Result> parts(2, result_of({series_of("a", {{"x", {1}}})}));
    parts[0].metrics["x"].unit = units::bytes;
    parts[1].metrics["x"].unit = units::seconds;
    EXPECT_TRUE(contains(error_of([&] { merge(parts); }), "'x' is in bytes in one and in seconds in another"));
}

TEST(Merge, KeepsTheSameNoteOnEachSeriesThatItConcerns) {
    std::vector<Result> parts;
    for (const char* size : {"1", "2", "2"}) {
        Series series = series_of("a", {{"x", {1}}});
        series.key.labels["size"] = size;
        parts.push_back(result_of({series}));
        parts.back().notes = {note_on(series.key, "cut-short", "cut")};
    }
    const Result merged = merge(parts);
    ASSERT_EQ(merged.notes.size(), 2U);
    EXPECT_TRUE(merged.notes[1].concerns(merged.series.at(1).key));
    EXPECT_FALSE(merged.notes[1].concerns(merged.series.at(0).key));
}

} // namespace
} // namespace pmubench::test
