#include "analysis/scaling/scaling.h"

#include "analysis/scaling/sweep.h"
#include "tests/support/support.h"

#include <cmath>

namespace pmubench::test {
namespace {

Series sized_function(const std::string& name, int size, double seconds) {
    return series_of("app", {{"cpu-time", {seconds}}, {"size", {64}}},
                     {{"n", std::to_string(size)}, {"function", name}, {"module", "app"}});
}

Result three_growths() {
    std::vector<Series> series;
    for (const int n : {100, 20, 3}) {
        series.push_back(series_of("app", {{"cpu-time", {0.9 * n, 1.1 * n}}}, {{"n", std::to_string(n)}}));
        series.push_back(sized_function("constant", n, 7));
        series.push_back(sized_function("quadratic", n, n * n));
        if (n != 20) {
            series.push_back(sized_function("linear", n, 2 * n));
        }
    }
    return result_of(series);
}

std::vector<std::string> scaled_functions(const Scaling& scaling) {
    std::vector<std::string> names;
    for (const ScalingRow& row : scaling.rows) {
        names.push_back(value_of(row.key.labels, labels::function));
    }
    return names;
}

TEST(Scaling, FitsExponentsAndPutsTheLargestFunctionFirst) {
    const Scaling scaling = scaling_of(three_growths(), {});
    EXPECT_EQ(scaling.parameter, "n");
    ASSERT_EQ(scaled_functions(scaling), (std::vector<std::string>{"", "quadratic", "linear", "constant"}));
    EXPECT_NEAR(scaling.rows[0].exponent.value(), 1, 1e-12);
    EXPECT_NEAR(scaling.rows[1].exponent.value(), 2, 1e-12);
    EXPECT_NEAR(scaling.rows[2].exponent.value(), 1, 1e-12);
    EXPECT_EQ(scaling.rows[3].exponent, 0);
}

TEST(Scaling, PointsAscendWithTheirSpreadAndAMissingFunctionLeavesAGap) {
    const Scaling scaling = scaling_of(three_growths(), {});
    const std::vector<ScalingPoint>& whole = scaling.rows.at(0).points;
    ASSERT_EQ(whole.size(), 3);
    EXPECT_EQ(whole[0].x, 3);
    EXPECT_EQ(whole[1].x, 20);
    EXPECT_NEAR(whole[2].value.value(), 100, 1e-9);
    EXPECT_NEAR(whole[2].stddev.value(), std::sqrt(200), 1e-9);
    EXPECT_EQ(scaling.rows.at(2).points.at(1).x, 20);
    EXPECT_EQ(scaling.rows.at(2).points.at(1).value, std::nullopt);
}

TEST(Scaling, SelectsFunctionsByPatternAndByRank) {
    using Names = std::vector<std::string>;
    EXPECT_EQ(scaled_functions(scaling_of(three_growths(), {.top = 1})), (Names{"", "quadratic"}));
    EXPECT_EQ(scaled_functions(scaling_of(three_growths(), {.functions = {"^lin", "nt$"}})),
              (Names{"", "linear", "constant"}));
    EXPECT_TRUE(
        contains(error_of([] { scaling_of(three_growths(), {.functions = {"cubic"}}); }), "no function matches"));
}

TEST(Scaling, ZerosAndLonePointsGiveNoExponent) {
    const Result result =
        result_of({series_of("a", {{"faults", {0}}}, {{"n", "1"}}), series_of("a", {{"faults", {5}}}, {{"n", "2"}}),
                   series_of("a", {{"faults", {5}}}, {{"n", "0"}})});
    EXPECT_EQ(scaling_of(result, {}).rows.at(0).exponent, std::nullopt);
}

TEST(Scaling, APointOfOneSampleHardlyBendsTheFit) {
    Result result =
        result_of({sized_function("f", 1, 1), sized_function("f", 100, 1000), sized_function("f", 1000, 1e5)});
    for (Series& series : result.series) {
        series.profile.functions.at(0).runs.column("cpu-time").sample_weight = 1;
    }
    EXPECT_NEAR(scaling_of(result, {}).rows.at(0).exponent.value(), 2, 0.06); // 1.64 without weights
}

TEST(Scaling, SeveralParametersNeedAChoiceAndTheOtherTellsCurvesApart) {
    std::vector<Series> series;
    for (const int n : {1, 2}) {
        for (const int threads : {1, 4}) {
            series.push_back(series_of("a", {{"wall-time", {1.0 * n / threads}}},
                                       {{"n", std::to_string(n)}, {"threads", std::to_string(threads)}}));
        }
    }
    const Result result = result_of(series);
    EXPECT_TRUE(contains(error_of([&] { scaling_of(result, {}); }), "(n, threads); choose one with --by"));
    EXPECT_TRUE(contains(error_of([&] { scaling_of(result, {"thread"}); }), "did you mean 'threads'"));
    const Scaling scaling = scaling_of(result, {"threads"});
    ASSERT_EQ(scaling.rows.size(), 2);
    EXPECT_EQ(scaling.rows[1].key.labels, (Labels{{"n", "2"}}));
    EXPECT_NEAR(scaling.rows[1].exponent.value(), -1, 1e-12);
}

TEST(Scaling, ASizeInTheBenchmarksNameDoesNotSplitItsCurve) {
    const Result result =
        result_of({series_of("gzip -1 1.txt", {{"wall-time", {1}}}, {{"n", "1"}}),
                   series_of("gzip -1 2.txt", {{"wall-time", {2}}}, {{"n", "2"}}),
                   series_of("md5", {{"wall-time", {5}}}, {{"n", "5"}}),
                   series_of("md5", {{"wall-time", {6}}}, {{"n", "6"}}), series_of("unswept", {{"wall-time", {2}}})});
    const Scaling scaling = scaling_of(result, {});
    ASSERT_EQ(scaling.rows.size(), 2);
    EXPECT_EQ(scaling.rows[0].key.benchmark, "gzip -1 {n}.txt");
    EXPECT_EQ(scaling.rows[1].key.benchmark, "md5");
    EXPECT_EQ(scaling.notes.at(0).code.text(), "no-size");
}

TEST(Scaling, FilesOfOneBenchmarkFormOneCurveAndEqualSizesPool) {
    const auto part = [](double size, const std::string& name, double seconds) {
        return SizedResult{size, name, result_of({series_of(name, {{"wall-time", {seconds}}}, {{"input", name}})})};
    };
    const Scaling scaling =
        scaling_of(join_sizes({part(10, "large", 100), part(1, "small", 0.5), part(1, "tiny", 1.5)}, "size"), {});
    ASSERT_EQ(scaling.rows.size(), 1);
    EXPECT_EQ(scaling.rows[0].points.at(0).value, 1);
    EXPECT_NEAR(scaling.rows[0].exponent.value(), 2, 1e-12);
}

} // namespace
} // namespace pmubench::test
