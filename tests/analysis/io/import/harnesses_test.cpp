// hyperfine, Google Benchmark, Go and lit.
#include "tests/analysis/io/reading.h"

namespace pmubench::test {
namespace {

TEST(Hyperfine, KeepsRunsParametersAndMeans) {
    const Result result = read_sample(R"({"results": [{"command": "zip -3", "mean": 2, "stddev": 1, "user": 0.5,
        "times": [1, 2, 3], "memory_usage_byte": [10, 10, 40], "exit_codes": [0, 0, 0], "parameters": {"n": "3"}}]})");
    EXPECT_EQ(imported(result, "zip -3 n=3", "wall-time").values(), (Runs{1, 2, 3}));
    EXPECT_EQ(imported_mean(result, "zip -3 n=3", "max-rss"), 20);
    EXPECT_EQ(imported(result, "zip -3 n=3", "user-time").reported, (Reported{.mean = 0.5, .n = 3}));
}

TEST(Hyperfine, InventsNoRunsFromASummary) {
    const Result result = read_sample(R"({"results": [{"command": "a", "mean": 2, "stddev": null, "min": 1}]})");
    EXPECT_EQ(imported(result, "a", "wall-time").size(), 0U);
    EXPECT_EQ(imported(result, "a", "wall-time").reported, (Reported{.mean = 2, .min = 1}));
}

TEST(Hyperfine, FailedRunsHaveNoTime) {
    const Result result =
        read_sample(R"({"results": [{"command": "a", "user": 1, "times": [1, 2, 3], "exit_codes": [43, 0, null]}]})");
    EXPECT_EQ(imported(result, "a", "wall-time").values(), Runs{2});
    EXPECT_EQ(imported(result, "a", "wall-time")[0].missing, Missing::failed);
    EXPECT_EQ(imported(result, "a", "user-time")[0].missing, Missing::failed);
    EXPECT_EQ(result.series[0].failures.at(0).cause, "run 1 exited with status 43");
    EXPECT_EQ(result.series[0].failures.at(1).run, 3U);
}

TEST(Hyperfine, DamageNamesItsLine) {
    EXPECT_TRUE(contains(reading_error("log\n{\"results\": [{\"command\": \"a\",\n\"times\": [\"x\"]}]}"), "in:3: "));
    EXPECT_TRUE(contains(reading_error("{\"results\": [{\"command\": \"a\", \"times\": [1, 2"), "in:1: "));
}

TEST(Hyperfine, ReadsWhatTheInstalledOneWrites) {
    if (!is_installed("hyperfine")) {
        GTEST_SKIP();
    }
    const Sandbox sandbox;
    sandbox.run({"hyperfine", "-N", "-r", "2", "--export-json", "h.json", "-L", "t", "0.02", "sleep {t}"});
    const Runs times = imported(read_result(sandbox.path("h.json")), "sleep 0.02 t=0.02", "wall-time").values();
    ASSERT_EQ(times.size(), 2U);
    EXPECT_GE(times[0], 0.02);
}

std::string google_document(const std::string& rows) {
    return R"({"context": {"date": "2026-03-14T01:00:00+01:00", "host_name": "h"}, "benchmarks": [)" + rows + "]}\n";
}

TEST(GoogleBenchmark, RepetitionsAreRunsAndOutrankAggregates) {
    const Result result = read_sample(google_document(R"(
        {"name": "a", "run_type": "iteration", "threads": 1, "real_time": 2, "cpu_time": 1, "time_unit": "ms", "x": NaN},
        {"name": "a", "run_type": "iteration", "error_occurred": true, "error_message": "NaN }", "real_time": 0},
        {"name": "a", "real_time": 4, "cpu_time": 1, "time_unit": "ms", "x": -Infinity, "items_per_second": 5},
        {"name": "a_mean", "run_name": "a", "run_type": "aggregate", "aggregate_name": "mean", "real_time": 99},
        {"name": "b_BigO", "run_name": "b", "run_type": "aggregate", "aggregate_name": "BigO", "cpu_coefficient": 3})"));
    ASSERT_EQ(result.series.size(), 1U);
    EXPECT_EQ(result.series[0].columns.size(), 5U);
    EXPECT_EQ(imported(result, "a", "wall-time").values(), (Runs{0.002, 0.004}));
    EXPECT_EQ(imported(result, "a", "x")[2].missing, Missing::undefined);
    EXPECT_EQ(imported(result, "a", "items_per_second")[2].value(), 5);
    EXPECT_EQ(result.info("items_per_second").better, Better::higher);
    EXPECT_EQ(result.series[0].failures.at(0).cause, "run 2 failed: NaN }");
    EXPECT_EQ(result.context.time, 1'773'446'400);
}

TEST(GoogleBenchmark, AggregatesAloneAreASummary) {
    const Result result = read_sample(google_document(R"(
        {"name": "a_mean", "run_name": "a", "aggregate_name": "mean", "iterations": 9, "real_time": 8, "time_unit": "s"},
        {"name": "a_stddev", "run_name": "a", "aggregate_name": "stddev", "iterations": 9, "real_time": 2, "time_unit": "s"},
        {"name": "a_cv", "run_name": "a", "aggregate_name": "cv", "iterations": 9, "real_time": 0.25, "time_unit": "s"},
        {"name": "old_mean", "iterations": 5000, "real_time": 1e9}, {"name": "old_median", "real_time": 2e9})"));
    EXPECT_EQ(imported(result, "a", "wall-time").reported, (Reported{.mean = 8, .n = 9, .stddev = 2}));
    EXPECT_EQ(imported(result, "old", "wall-time").reported, (Reported{.mean = 1, .median = 2}));
}

TEST(GoogleBenchmark, AppendedDocumentsAreRuns) {
    const Result result = read_sample(google_document(R"({"name": "a", "real_time": 1e9})") + "Running b\n" +
                                      google_document(R"({"name": "a", "real_time": 2e9})"));
    EXPECT_EQ(imported(result, "a", "wall-time").values(), (Runs{1, 2}));
}

TEST(GoogleBenchmark, NanosecondsThatDoubleAreARegression) {
    const Sandbox sandbox;
    sandbox.write("a.json", google_document(R"({"name": "a", "real_time": 50, "cpu_time": 50})"));
    sandbox.write("b.json", google_document(R"({"name": "a", "real_time": 100, "cpu_time": 100})"));
    sandbox.write("a.txt", "BenchmarkA-2 100 50 ns/op\n");
    sandbox.write("b.txt", "BenchmarkA-2 100 100 ns/op\n");
    EXPECT_EQ(sandbox.pmubench({"compare", "a.json", "b.json"}).status, 1);
    EXPECT_EQ(sandbox.pmubench({"compare", "a.txt", "b.txt"}).status, 1);
}

TEST(GoText, ReadsUnitsPackagesAndProcessors) {
    const Result result =
        read_sample("Unit hits better=higher assume=exact\ncpu: Fast 9\npkg: one\n"
                    "BenchmarkA/n=1-4 \t 10 \t 2000 ns/op \t 3.5 MB/s \t 16 B/op \t 7 hits\n"
                    "BenchmarkA/n=1-4 \t 10 \t 4000 ns/op\npkg: two\nBenchmarkA/n=1-4 10 9 ns/op\nPASS\n");
    EXPECT_EQ(imported(result, "A/n=1 pkg=one procs=4", "wall-time").values(), (Runs{2e-6, 4e-6}));
    EXPECT_EQ(imported(result, "A/n=1 pkg=two procs=4", "wall-time").values(), Runs{9e-9});
    EXPECT_EQ(result.info("MB/s"),
              (MetricInfo{.unit = "MB/s", .better = Better::higher, .drifts = true, .self_reported = true}));
    EXPECT_EQ(result.info("B/op").unit, "bytes");
    EXPECT_EQ(result.info("hits"),
              (MetricInfo{.unit = "hits", .better = Better::higher, .exact = true, .self_reported = true}));
    EXPECT_EQ(result.context.cpu, "Fast 9");
}

TEST(GoText, ASettingThatTellsRunsApartIsALabel) {
    const Result result = read_sample("goos: linux\nnote: before\nBenchmarkA 1 5 x\nnote: after\nBenchmarkA 1 6 x\n");
    EXPECT_EQ(imported(result, "A note=before", "x").values(), Runs{5});
    EXPECT_EQ(imported(result, "A note=after", "x").values(), Runs{6});
}

TEST(GoText, SurvivesOutputAndSeesFailures) {
    const Result result = read_sample("BenchmarkA\nBenchmarkA-2 \tlistening\n  100\t 5 ns/op\n--- FAIL: BenchmarkB\n");
    EXPECT_EQ(imported(result, "A procs=2", "wall-time").values(), Runs{5e-9});
    EXPECT_EQ(imported(result, "B procs=2", "exec-status")[0].state(), State::fail);
    for (const char* row : {"BenchmarkA 1 five ns/op", "BenchmarkA 1 5", "BenchmarkA 1", "BenchmarkA x 5 ns/op"}) {
        EXPECT_TRUE(contains(reading_error("BenchmarkA 1 5 ns/op\n" + std::string(row)), "in:2: ")) << row;
    }
}

TEST(Lit, ReadsStatesAndMetrics) {
    const Result result = read_sample(R"({"tests": [
        {"name": "test-suite :: S/a.test", "code": "PASS", "metrics": {"exec_time": 2, "size..text": 9, "score": 3, "hash": "h"}},
        {"name": "test-suite :: b.test", "code": "FAIL", "metrics": {"compile_time": 1, "exec_time": 0.1}},
        {"name": "test-suite :: c.test", "code": "NOEXE"}, {"name": "d", "code": "XFAIL"}, {"name": "e", "code": "NOCHANGE"}]})");
    EXPECT_EQ(imported_mean(result, "S/a", "exec-time"), 2);
    EXPECT_EQ(result.info("size..text"), (MetricInfo{.unit = "bytes", .exact = true}));
    EXPECT_EQ(result.info("score").better, Better::higher);
    EXPECT_TRUE(result.info("compile-time").gated);
    EXPECT_EQ(imported_mean(result, "b", "compile-time"), 1);
    EXPECT_EQ(imported(result, "b", "exec-time")[0].missing, Missing::failed);
    EXPECT_EQ(imported(result, "c", "compile-status")[0].state(), State::fail);
    EXPECT_EQ(imported(result, "d", "exec-status")[0].state(), State::xfail);
    EXPECT_EQ(note_codes_of(result), Words{"not-rerun"});
}

TEST(Lit, ElapsedIsTheTimeOfATestWithoutAnother) {
    const Result result = read_sample(R"({"tests": [{"name": "a", "code": "PASS", "elapsed": 1.5},
        {"name": "b", "code": "PASS", "elapsed": 9, "metrics": {"exec_time": 2}},
        {"name": "c", "code": "FAIL", "elapsed": 1}]})");
    EXPECT_EQ(imported(result, "a", "wall-time").values(), Runs{1.5});
    EXPECT_EQ(result.series.at(1).find("wall-time"), nullptr);
    EXPECT_EQ(result.series.at(2).find("wall-time"), nullptr);
}

TEST(Lit, ClaimsNoUnitForAMicroBenchmark) {
    const Result result =
        read_sample(R"({"tests": [{"name": "s :: m.test:BM_Add/64", "code": "PASS", "metrics": {"exec_time": 250}}]})");
    EXPECT_EQ(imported(result, "m.test:BM_Add/64", "micro-time").values(), Runs{250});
    EXPECT_EQ(result.info("micro-time").unit, "count");
    EXPECT_TRUE(result.info("micro-time").gated);
}

TEST(GoogleBenchmark, NoIterationsGiveNoValue) {
    const Result result = read_sample(google_document(R"({"name": "a", "iterations": 0, "real_time": 0})"));
    EXPECT_EQ(imported(result, "a", "wall-time")[0].missing, Missing::not_counted);
}

TEST(Hyperfine, ReadsTheMeasurementsOfSchemaTwo) {
    const Result result = read_sample(R"({"schema_version": 2, "results": [{"command": "a", "measurements": [
        {"time_wall_clock": {"value": 1, "unit": "second"}, "cpu_cycles": {"value": 70}, "exit_code": 0},
        {"time_wall_clock": {"value": 9, "unit": "second"}, "cpu_cycles": {"value": 10}, "exit_code": 1},
        {"time_wall_clock": {"value": 3, "unit": "second"}, "memory_peak_resident": {"value": 8, "unit": "byte"}}]}]})");
    EXPECT_EQ(imported(result, "a", "wall-time").values(), (Runs{1, 3}));
    EXPECT_EQ(imported(result, "a", "cycles").values(), Runs{70});
    EXPECT_EQ(imported(result, "a", "max-rss").values(), Runs{8});
    EXPECT_EQ(result.series[0].failures.at(0).run, 2U);
}

TEST(Hyperfine, KeepsCommandsApartAndOnlyTheirOwnMemory) {
    const Result result = read_sample(R"({"results": [{"command": "a", "times": [1], "memory_usage_byte": [50]},
        {"command": "a", "times": [2], "memory_usage_byte": [50]},
        {"command": "b", "times": [3], "memory_usage_byte": [70]}]})");
    EXPECT_EQ(imported(result, "a", "max-rss").values(), Runs{50});
    EXPECT_EQ(imported(result, "a occurrence=2", "wall-time").values(), Runs{2});
    EXPECT_EQ(result.series.at(1).find("max-rss"), nullptr);
    EXPECT_EQ(imported(result, "b", "max-rss").values(), Runs{70});
}

} // namespace
} // namespace pmubench::test
