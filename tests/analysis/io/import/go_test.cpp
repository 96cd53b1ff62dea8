#include "tests/analysis/io/reading.h"

namespace pmubench::test {
namespace {

Words go_titles(const std::string& text) {
    Words titles;
    for (const Series& series : read_sample(text).series) {
        titles.push_back(series.key.title());
    }
    return titles;
}

Words go_failures(const std::string& text) {
    Words failures;
    for (const Series& series : read_sample(text).series) {
        for (const Failure& failure : series.failures) {
            failures.push_back(series.key.title() + ": " + failure.cause);
        }
    }
    return failures;
}

const std::string go_good_start = "goos: linux\npkg: demo\nBenchmarkSum-2 \t 50\t 100 ns/op\n";

TEST(GoEndings, ARunThatDiesFailsTheBenchmarkThatWasBeingTimed) {
    for (const std::string death :
         {"panic: oops", "signal: killed", "exit status 3", "fatal error: out of memory", "SIGQUIT: quit",
          "panic: test timed out after 10m0s", "*** Test killed: ran too long"}) {
        for (const char* end : {"\n", "\n\ngoroutine 7 [running]:\nFAIL\tdemo\t0.1s\nFAIL\n"}) {
            EXPECT_EQ(go_failures(go_good_start + "BenchmarkSum-2 \t" + death + end),
                      Words{"Sum pkg=demo procs=2: run 2 ended with '" + death + "'"});
        }
    }
    for (const char* end : {"", "\nPASS\n", "\nBenchmarkNext-2 \t 5\t 1 ns/op\nPASS\n"}) {
        EXPECT_EQ(go_failures(go_good_start + "BenchmarkSum-2 \t" + end),
                  Words{"Sum pkg=demo procs=2: run 2 has no result"});
    }
    EXPECT_EQ(go_failures(go_good_start + "BenchmarkVerbose\npanic: x\nexit status 2\nFAIL\tdemo\t0.1s\n"),
              Words{"Verbose pkg=demo procs=2: run 1 ended with 'panic: x'"});
}

TEST(GoEndings, ACrashAfterTheLastBenchmarkIsARegression) {
    const Sandbox box;
    box.write("old.txt", go_good_start + "PASS\nok  \tdemo\t0.1s\n");
    box.write("new.txt", go_good_start + "panic: x\nexit status 2\nFAIL\tdemo\t0.1s\n");
    EXPECT_EQ(box.pmubench({"compare", "old.txt", "new.txt"}).status, 1);
}

TEST(GoEndings, APackageThatFailsOutsideItsBenchmarksHasFailedToo) {
    const std::string good = go_good_start + "PASS\nok  \tdemo\t0.1s\n";
    EXPECT_EQ(go_failures(good + "FAIL\tdemo/b [build failed]\nFAIL\n"),
              Words{"go test pkg=demo/b: run 1 failed: build failed"});
    EXPECT_EQ(go_failures("--- FAIL: TestX (0.00s)\nFAIL\nexit status 1\nFAIL\tdemo/b\t0.1s\n" + good + "FAIL\n"),
              Words{"go test pkg=demo/b: run 1 ended with '--- FAIL: TestX (0.00s)'"});
    EXPECT_EQ(go_failures(go_good_start + "PASS\nleak\nexit status 1\nFAIL\tdemo\t0.1s\n"),
              Words{"go test pkg=demo: run 1 ended with 'exit status 1'"});
    EXPECT_EQ(go_failures(go_good_start + "FAIL\n"), Words{"go test pkg=demo: run 1 failed"});
}

TEST(GoEndings, AFailureBeforeTheHeaderIsOfThePackageAfterIt) {
    const std::string first = go_good_start + "PASS\nok  \tdemo\t0.1s\n--- FAIL: BenchmarkFirst\n    b_test.go:3: no\n";
    const std::string last = "FAIL\nexit status 1\nFAIL\tdemo/b\t0.1s\nFAIL\n";
    for (const char* between : {"", "goos: linux\npkg: demo/b\nBenchmarkLast-2 \t 50\t 100 ns/op\n"}) {
        EXPECT_EQ(go_failures(first + between + last), Words{"First pkg=demo/b procs=2: run 1 failed"});
    }
}

TEST(GoEndings, WhatABenchmarkPrintsOrSkipsIsNoFailure) {
    const std::string text =
        go_good_start + "BenchmarkSum-2 \tpanic: recovered\nexit status 1\nBenchmarkSum is ready\n 50\t 200 ns/op\n"
                        "BenchmarkSkip\n--- SKIP: BenchmarkSkip\nBenchmarkParent\nBenchmarkParent/x\n"
                        "BenchmarkParent/x-2 \t 0\t 0 ns/op\nPASS\nok  \tdemo\t0.1s\n";
    const Result result = read_sample(text);
    EXPECT_EQ(go_failures(text), Words{});
    EXPECT_EQ(note_codes_of(result), Words{});
    EXPECT_EQ(imported(result, "Sum pkg=demo procs=2", "wall-time").values(), (Runs{1e-7, 2e-7}));
    EXPECT_EQ(imported(result, "Parent/x pkg=demo procs=2", "wall-time").values(), Runs{});
}

TEST(GoNames, TheOtherNamesShowWhetherAnEndingCountsCpus) {
    const auto titles = [](const Words& names) {
        std::string text;
        for (const std::string& name : names) {
            text += "Benchmark" + name + " 5 100 ns/op\n";
        }
        return go_titles(text);
    };
    EXPECT_EQ(titles({"P/n-1", "P/n-1-2", "P/n-10", "P/n-10-2"}),
              (Words{"P/n-1", "P/n-1 procs=2", "P/n-10", "P/n-10 procs=2"}));
    EXPECT_EQ(titles({"A", "P/n-10", "P/n-100"}), (Words{"A", "P/n-10", "P/n-100"}));
    EXPECT_EQ(titles({"P/n-10-8", "P/n-100-8"}), (Words{"P/n-10 procs=8", "P/n-100 procs=8"}));
    EXPECT_EQ(titles({"A", "A-2", "P/x", "P/x-2"}), (Words{"A", "A procs=2", "P/x", "P/x procs=2"}));
    EXPECT_EQ(titles({"zip_total", "ing"}), Words{"zip_total"});
    EXPECT_EQ(go_failures("BenchmarkP/n-1-2 5 1 ns/op\n--- FAIL: BenchmarkP/n-10\n"),
              Words{"P/n-10 procs=2: run 1 failed"});
}

TEST(GoText, AUnitThatEndsWithATimeIsSeconds) {
    const Result result = read_sample("BenchmarkLink 1 2000000000 build-real-ns/op 3 p99-ms 4 rows/sec\n");
    EXPECT_EQ(imported(result, "Link", "build-real-ns/op").values(), Runs{2});
    EXPECT_EQ(imported(result, "Link", "p99-ms").values(), Runs{0.003});
    EXPECT_EQ(result.info("build-real-ns/op").unit, "seconds");
    EXPECT_TRUE(result.info("build-real-ns/op").per_iteration);
    EXPECT_EQ(result.info("rows/sec").better, Better::higher);
}

} // namespace
} // namespace pmubench::test
