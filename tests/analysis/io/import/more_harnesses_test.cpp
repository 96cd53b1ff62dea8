// JMH, pytest-benchmark, libtest, criterion, Catch2, LNT, and the second exports of Go, hyperfine and Google Benchmark.
#include "analysis/base/file.h"
#include "tests/analysis/io/reading.h"

#include <filesystem>
#include <rapidcheck.h>

namespace pmubench::test {
namespace {

std::string harness_sample(const std::string& name) {
    const std::string first_export = source_path("tests/fixtures/formats/" + name);
    return read_file(std::filesystem::exists(first_export) ? first_export
                                                           : source_path("tests/fuzz/seeds/readers/" + name));
}

Runs runs_in(const Result& result, std::string_view title, std::string_view metric = "wall-time") {
    return imported(result, title, metric).values();
}

const Words harness_samples{
    "jmh.json", "pytest-benchmark.json", "libtest.txt",   "criterion.json",      "catch2.xml", "lnt-1.json",
    "lnt.json", "go-events.json",        "hyperfine.csv", "google-benchmark.csv"};

TEST(JmhFormat, AForkIsARun) {
    const Result result = read_sample(harness_sample("jmh.json"));
    EXPECT_EQ(runs_in(result, "demo.Sort.quick mode=thrpt size=10", "throughput"), (Runs{2000, 4000}));
    EXPECT_EQ(runs_in(result, "demo.Sort.quick mode=thrpt size=10", "gc.alloc.rate.norm"), (Runs{16, 32}));
    EXPECT_EQ(runs_in(result, "demo.Sort.quick mode=sample parameter-mode=a threads=4"), Runs{2e-6});
    EXPECT_EQ(runs_in(result, "demo.Sort.slow mode=avgt"), Runs{30});
    EXPECT_EQ(result.series.front().find("stack"), nullptr);
    EXPECT_EQ(result.info("throughput").better, Better::higher);
    EXPECT_TRUE(result.info("throughput").gated);
    EXPECT_FALSE(result.info("gc.alloc.rate.norm").gated);
    EXPECT_EQ(result.info("gc.alloc.rate.norm").unit, "bytes");
}

TEST(PytestBenchmarkFormat, TheRoundsOfAProcessAreOneRun) {
    const std::string text = harness_sample("pytest-benchmark.json");
    const Result result = read_sample(text);
    EXPECT_EQ(result.context.source, "pytest-benchmark");
    EXPECT_EQ(runs_in(result, "test_a.py::test_sum[10]"), Runs{2.5e-7});
    EXPECT_EQ(result.context.commit, "abc123");
    EXPECT_EQ(result.context.machine, "Model 9");
    EXPECT_EQ(result.context.time, 1772330400);
    EXPECT_EQ(runs_in(read_sample(text + text), "test_a.py::test_sum[10]").size(), 2U);
}

TEST(PytestBenchmarkFormat, BothTheMeanAndTheFastestRoundMustHold) {
    const Sandbox box;
    const auto write = [&](const std::string& file, const std::string& stats) {
        box.write(file, R"({"benchmarks": [{"name": "a", "stats": {)" + stats + "}}]}");
    };
    write("old.json", R"("min": 1e-6, "mean": 2e-6)");
    const auto status_with = [&](const std::string& stats, const std::string& options = "") {
        write("new.json", stats);
        return box.shell("pmubench compare old.json new.json " + options).status;
    };
    EXPECT_EQ(status_with(R"("min": 1e-6, "mean": 2e-6)"), 0);
    EXPECT_EQ(status_with(R"("min": 1.1e-6, "mean": 2e-6)"), 1);
    EXPECT_EQ(status_with(R"("min": 0.5e-6, "mean": 2.2e-6)"), 1) << "some rounds became slow";
    EXPECT_EQ(status_with(R"("min": 1.1e-6, "mean": 1.5e-6)"), 0) << "the rounds became more even";
    EXPECT_EQ(status_with(R"("min": 1.1e-6, "mean": 1.5e-6)", "--gate fastest-round"), 1);
}

TEST(LibtestFormat, ReadsTimesAndFailures) {
    const Result result = read_sample(harness_sample("libtest.txt"));
    EXPECT_EQ(runs_in(result, "sums a list"), Runs{25050.5e-9});
    EXPECT_EQ(runs_in(result, "sums a list", "MB/s"), Runs{39});
    EXPECT_EQ(runs_in(result, "talks"), Runs{2e-6});
    EXPECT_EQ(imported(result, "broken", "exec-status")[0].state(), State::fail);
    EXPECT_EQ(result.series.size(), 3U);

    const std::string line = "test a ... bench: 1,000 ns/iter (+/- 5)\n";
    EXPECT_EQ(runs_in(read_sample(line + line), "a"), (Runs{1e-6, 1e-6}));
    EXPECT_EQ(runs_in(read_sample("Running x.rs (t)\n" + line + "Running y.rs (t)\n" + line), "a target=y.rs"),
              Runs{1e-6});
    EXPECT_EQ(note_codes_of(read_sample("running 2 tests\n" + line)), Words{"cut-short"});
    EXPECT_EQ(read_sample(line + "test crashes ... ").series.at(1).failures.size(), 1U);
}

TEST(CriterionFormat, ReadsTheNewestSamplesOfAFolder) {
    const Sandbox box;
    box.write("s", harness_sample("criterion.json"));
    ASSERT_EQ(box.shell(R"(mkdir -p criterion/report criterion/fib/20/new criterion/fib/20/base criterion/a/new
        cd criterion; cp ../s fib/20/new/sample.json; echo '{"iters":[1],"times":[7]}' > fib/20/base/sample.json
        echo '{"group_id":"fib","full_id":"fib/20"}' | tee fib/20/new/benchmark.json > fib/20/base/benchmark.json
        echo '{"full_id":"a b"}' > a/new/benchmark.json
        echo '{"mean":{"confidence_interval":{},"point_estimate":5},"std_dev":{"point_estimate":1}}' > a/new/estimates.json
        echo '{"mean":{"point_estimate":0.02},"median":{"point_estimate":0.01}}' > ../change.json)")
                  .status,
              0);
    ASSERT_EQ(read_results(box.path("criterion")).size(), 1U);
    const Result all = read_result(box.path("criterion"));
    EXPECT_EQ(runs_in(all, "fib/20"), Runs{200e-9});
    EXPECT_EQ(runs_in(all, "a b"), Runs{5e-9});
    EXPECT_EQ(read_result(box.path("criterion/fib")).series.size(), 1U);
    EXPECT_EQ(runs_in(read_result(box.path("criterion/fib/20/base")), "fib/20"), Runs{7e-9});
    EXPECT_TRUE(contains(error_of([&] { read_result(box.path("change.json")); }), "target/criterion"));
}

TEST(Catch2Format, ReadsBothVersions) {
    const Result result = read_sample(harness_sample("catch2.xml"));
    EXPECT_EQ(runs_in(result, "sort <int>/small/quick"), Runs{1.5e-6});
    EXPECT_TRUE(contains(result.series.at(1).failures.at(0).cause, "no input"));
    EXPECT_EQ(result.series.size(), 2U);

    const std::string one = R"(<BenchmarkResults name="b"><mean value="4"/></BenchmarkResults>)";
    const auto version_2 = [&](const std::string& success) {
        return R"(<Catch name="x"><Group><TestCase name="t">)" + one + one + R"(<OverallResult success=")" + success +
               R"("/></TestCase></Group></Catch>)" + "\n";
    };
    EXPECT_EQ(runs_in(read_sample(version_2("true") + version_2("true")), "t/b occurrence=2"), (Runs{4e-9, 4e-9}));
    EXPECT_EQ(read_sample(version_2("false")).series.at(0).failures.size(), 1U);
}

TEST(Catch2Format, ExpandsNoEntity) {
    const Sandbox box;
    for (const std::string& entity : {"SYSTEM '" + box.write("other", "text") + "'", std::string("'text'")}) {
        EXPECT_TRUE(contains(reading_error("<!DOCTYPE Catch [<!ENTITY e " + entity +
                                           ">]>\n<Catch>\n<TestCase name='t'>&e;</TestCase></Catch>"),
                             "in:3: bad XML: undefined entity"));
    }
}

TEST(LntFormat, BothVersionsGiveTheSame) {
    const Result result = read_sample(harness_sample("lnt.json"));
    EXPECT_EQ(read_sample(harness_sample("lnt-1.json")), result);
    EXPECT_EQ(runs_in(result, "Single/a.b", "exec-time"), (Runs{1.5, 2.5}));
    EXPECT_EQ(runs_in(result, "Single/a.b", "compile-time"), Runs{0.5});
    EXPECT_EQ(runs_in(result, "broken", "exec-time"), Runs{});
    EXPECT_EQ(imported(result, "broken", "exec-status")[0].state(), State::fail);
    EXPECT_EQ(result.info("score").better, Better::higher);
    EXPECT_TRUE(result.info("exec-time").gated);
    EXPECT_EQ(result.context.machine + ' ' + result.context.commit, "lab1 1234");
}

TEST(SecondExports, GiveWhatTheFirstGives) {
    EXPECT_EQ(read_sample(harness_sample("go-events.json")),
              read_sample("pkg: demo\nBenchmarkA-2 100 1275 ns/op\nPASS\n"));

    const Result hyperfine = read_result_text(harness_sample("hyperfine.csv"), "in", {.format = "hyperfine"});
    EXPECT_EQ(imported_mean(hyperfine, "sort 1,a n=1", "wall-time"), 0.25);
    EXPECT_EQ(imported(hyperfine, "sort 1,a n=1", "wall-time").reported->n, std::nullopt);
    EXPECT_EQ(note_codes_of(hyperfine), Words{"unknown-run-count"});

    const Result google = read_sample(harness_sample("google-benchmark.csv"));
    EXPECT_EQ(runs_in(google, "a/8"), (Runs{4.25e-6, 4.75e-6}));
    EXPECT_EQ(runs_in(google, "a/8", "Depth"), (Runs{3, 3}));
    EXPECT_TRUE(contains(google.series.at(1).failures.at(0).cause, "no, never"));
    EXPECT_EQ(imported(google, "c", "cpu-time").reported->n, 5U);
    EXPECT_EQ(google.series.size(), 3U);
}

TEST(HarnessFiles, ReadAlikeHoweverTheyWereSaved) {
    for (const std::string& name : harness_samples) {
        const std::string text = harness_sample(name);
        std::string windows = "\xEF\xBB\xBF"
                              "a line of a log\r\n";
        for (const char c : text) {
            windows += c == '\n' ? "\r\n" : std::string(1, c);
        }
        const Result clean = read_sample(text);
        EXPECT_EQ(read_sample(windows), clean) << name;
        EXPECT_EQ(read_result_text(text, "in", {.format = clean.context.source}), clean) << name;
    }
}

TEST(HarnessFiles, NoCutChangesAFigureWithoutADoubt) {
    for (const std::string& name : harness_samples) {
        const std::string text = harness_sample(name);
        const Result whole = read_sample(text);
        for (std::size_t size = 1; size<text.size(); size += text.size()> 400 ? 5 : 1) {
            const std::string error = reading_error(text.substr(0, size));
            if (error != "no error") {
                EXPECT_TRUE(error.starts_with("in:")) << error;
                continue;
            }
            const Result cut = read_sample(text.substr(0, size));
            for (const Series& series : cut.series) {
                const Column* times = series.find("wall-time");
                // A label that has lost its end makes another series, which no comparison takes for the first.
                const bool is_known = std::ranges::count(whole.series, series.key, &Series::key) > 0;
                if (times != nullptr && is_known && std::ranges::count(note_codes_of(cut), "cut-short") == 0) {
                    const Column& all = imported(whole, series.key.title(), "wall-time");
                    EXPECT_TRUE(times->reported ? times->reported->mean == all.reported->mean : (*times)[0] == all[0])
                        << name << size;
                }
            }
        }
    }
}

TEST(HarnessFiles, DamageIsReadOrRefusedByName) {
    EXPECT_TRUE(rc::check([] {
        std::string text = harness_sample(*rc::gen::elementOf(harness_samples));
        for (int change = 0; change < 3; ++change) {
            text[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()))] =
                *rc::gen::elementOf(std::string("\"-,0e[]{}<>/\n\xff"));
        }
        const std::string error = reading_error(text);
        RC_ASSERT(error == "no error" || error.starts_with("in:"));
    }));
}

TEST(HarnessFiles, AFormThatIsNotReadNamesTheExport) {
    const std::map<std::string, std::string> remedies = {
        {"# JMH version: 1.37\nBenchmark  Mode  Cnt  Score  Error  Units\n", "-rf json"},
        {"\"Benchmark\",\"Mode\",\"Threads\",\"Samples\",\"Score\"\n\"a\",\"avgt\",1,5,2.5\n", "-rf json"},
        {"---------- benchmark: 2 tests ----------\nName (time in ns)   Min   Max\n", "--benchmark-json"},
        {"benchmark name   samples   iterations   estimated\n", "--reporter xml"},
        {"fib 20    time:   [26.029 us 26.251 us 26.505 us]\n", "--output-format bencher"},
        {"Benchmark   Time   CPU   Iterations\n", "--benchmark_format=json"},
        {"Benchmark 1: ls\n  Time (mean ± σ):  1.0 ms ± 0.1 ms\n", "--export-json"},
        {"| Command | Mean [ms] | Min [ms] | Max [ms] | Relative |\n", "--export-json"},
        {"name  old time/op  new time/op  delta\n", "go test -bench"}};
    for (const auto& [text, remedy] : remedies) {
        EXPECT_TRUE(contains(reading_error(text), remedy));
    }
    EXPECT_TRUE(
        contains(error_of([] { read_result_text("# JMH version: 1.37\n", "in", {.format = "jmh"}); }), "-rf json"));
}

TEST(HarnessFiles, AGoRunThatFailsAsAWholeIsARegression) {
    const Sandbox box;
    box.write("old", "BenchmarkA 1 5 ns/op\nPASS\n");
    box.write("new", "BenchmarkA 1 5 ns/op\nFAIL\n");
    EXPECT_EQ(box.pmubench({"compare", "old", "new"}).status, 1);
    box.pmubench({"report", "new", "-o", "new.json"});
    EXPECT_EQ(box.pmubench({"compare", "old", "new.json"}).status, 1);
    box.write("a.csv", "benchmark,metric,value\na,exec-status,pass\n");
    box.write("b.csv", "benchmark,metric,value\na,exec-status,pass\ngo test,exec-status,fail\n");
    EXPECT_EQ(box.pmubench({"compare", "a.csv", "b.csv"}).status, 3);
}

} // namespace
} // namespace pmubench::test
