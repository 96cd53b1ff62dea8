#include "analysis/base/file.h"
#include "analysis/io/read.h"
#include "analysis/io/result_file.h"
#include "analysis/model/inclusive.h"
#include "analysis/stats/merge.h"
#include "tests/analysis/verdict/stack_support.h"

#include <fmt/core.h>

#include <sstream>

namespace pmubench::test {
namespace {

std::string stored_text_of(const Result& result, bool one_line = false) {
    std::ostringstream out;
    write_result(out, result, one_line);
    return out.str();
}

double inclusive_in(const Result& result, const std::string& module, const std::string& function) {
    const CallStacks& stacks = result.series.at(0).profile.stacks;
    return inclusive_costs(stacks, stacks.columns.at(0)).at({module, function});
}

} // namespace

TEST(StoredStacks, SurviveSavingAndTakeLittleRoom) {
    TrueStacks truth;
    for (int leaf = 0; leaf < 1000; ++leaf) {
        truth[fmt::format("main;part{};step{};helper", leaf % 30, leaf / 30)] = 0.5;
    }
    std::mt19937 random(1);
    Result result = result_of({sampled_series(truth, random)});
    result.series[0].profile.stacks.frames[1].inlined = true;
    EXPECT_TRUE(parse_result(stored_text_of(result), "file") == result);
    EXPECT_TRUE(parse_result(stored_text_of(result, true), "journal") == result);
    EXPECT_LT(stored_text_of(result).size(), 80'000U); // for 10,000 samples
    result.series[0].profile.stacks = {};
    EXPECT_FALSE(contains(stored_text_of(result), "stacks"));
}

TEST(StoredStacks, ThatAreDamagedAreRefused) {
    const auto error_for = [](const std::string& frames, const std::string& calls, const std::string& run) {
        return error_of([&] {
            parse_result(fmt::format(R"({{"format": "pmubench-result", "version": 1, "series": [{{"benchmark": "b",
                "stacks": {{"modules": ["m"], "frames": {}, "calls": {}, "columns": [{{"metric": "x", "runs": [{}]}}]}}}}]}})",
                                     frames, calls, run),
                         "file");
        });
    };
    EXPECT_EQ(error_for(R"([["f", 0]])", "[0, 0]", "[[1, 0]]"), "no error");
    EXPECT_TRUE(contains(error_for(R"([["f", 1]])", "[0, 0]", "[]"), "file:2: a frame of the stacks"));
    EXPECT_TRUE(contains(error_for(R"([["f", 0]])", "[1, 0]", "[]"), "call 0 of the stacks has no caller"));
    EXPECT_TRUE(contains(error_for(R"([["f", 0]])", "[0, 0, 1]", "[]"), "call 1 of the stacks"));
    EXPECT_TRUE(contains(error_for(R"([["f", 0]])", "[0, 0]", "[[1, 1]]"), "a cost for no call"));
    EXPECT_TRUE(contains(error_for(R"([["f", 0]])", "[0, 0]", "[[-1, 0]]"), "cannot be negative"));
}

TEST(StoredStacks, PoolTheirRunsInAMerge) {
    const TrueStacks first{{"main;a", 1}, {"main;b", 2}}, second{{"main;c;a", 4}}, third{{"main;b", 8}};
    const Result merged =
        merge({result_of({series_with_stacks({first, second})}), result_of({series_with_stacks({third})})});
    EXPECT_TRUE(merged.series.at(0).profile.stacks == stacks_of_runs({first, second, third}));
}

TEST(FoldedStacks, CountRecursionOnce) {
    const Result result = read_result_text("main;fib;fib;fib 5\nmain;fib;add;fib 2\nmain;std::pair<int, int> f(a b) 3\n"
                                           "main;fib;fib;fib 1\nmain;sys_read_[k] 4\n",
                                           "in");
    EXPECT_EQ(result.context.source, "folded");
    EXPECT_EQ(inclusive_in(result, "", "main"), 15);
    EXPECT_EQ(inclusive_in(result, "", "fib"), 8);
    EXPECT_EQ(inclusive_in(result, "", "add"), 2);
    EXPECT_EQ(inclusive_in(result, "", "std::pair<int, int> f(a b)"), 3);
    EXPECT_EQ(inclusive_in(result, "", "sys_read"), 4);
}

TEST(FoldedStacks, ThatAreDamagedAreRefused) {
    const auto error_for = [](const std::string& text) {
        return error_of([&] { read_result_text(text, "in", {.format = "folded"}); });
    };
    EXPECT_TRUE(contains(error_for("a;b 1\na;c\n"), "in:2: 'a;c' is no folded stack"));
    EXPECT_TRUE(contains(error_for("a;b 1\nstray text\na;c 2\n"), "in:2: 'stray text' is no folded stack"));
    EXPECT_TRUE(contains(error_for("a;b -1\n"), "in:1: the count of a stack cannot be negative"));
    EXPECT_TRUE(contains(error_for("a;b 1 2\na;c 3 4\n"), "two counts each"));
    EXPECT_TRUE(contains(error_for("a;b 0\n"), "holds no results"));
}

TEST(PerfScript, GivesStacksWithTheirModulesAndPeriods) {
    const Result result = read_result(source_path("tests/fixtures/formats/perf-script.txt"));
    EXPECT_DOUBLE_EQ(result.series.at(0).find("cpu-time")->values().at(0), 6 * 0.001001001);
    EXPECT_DOUBLE_EQ(inclusive_in(result, "callers", "sort_words"), 5 * 0.001001001);
    EXPECT_DOUBLE_EQ(inclusive_in(result, "libc.so.6", "msort_with_tmp"), 5 * 0.001001001);
    EXPECT_DOUBLE_EQ(inclusive_in(result, "[kernel]", "exc_page_fault"), 0.001001001);
}

TEST(PerfScript, NotesAFileThatEndsWithinAStack) {
    const std::string whole = read_file(source_path("tests/fixtures/formats/perf-script.txt"));
    EXPECT_EQ(note_codes_of(read_sample(whole)), std::vector<std::string>{});
    EXPECT_EQ(note_codes_of(read_sample(whole.substr(0, whole.rfind('\t')))), std::vector<std::string>{"cut-short"});
}

TEST(PerfScript, TakesOtherFieldsAndSamplesWithoutStacks) {
    const Result flat = read_result_text(
        "       perf-exec     0  0.0: PERF_RECORD_COMM: perf-exec:10/10\n"
        "     Web Content 10/11 [002]  9.5:   300 cycles:uP:  7f00 f(int, char (*) [2])+0x1 (/lib/a (1).so)\n"
        "     Web Content 10/11 [002]  9.6:   100 cycles:uP:  7f08 [unknown] (/bin/app (deleted))\n"
        "     Web Content 10/11 [002]  9.7:     1 page-faults:  7f08 g+0x2 (/bin/app)\n",
        "in");
    EXPECT_EQ(inclusive_in(flat, "a (1).so", "f(int, char (*) [2])"), 300);
    EXPECT_EQ(inclusive_in(flat, "app", "[app]"), 100);
    EXPECT_EQ(flat.series.at(0).find("cycles:u")->values().at(0), 400);
    EXPECT_EQ(flat.series.at(0).find("page-faults")->values().at(0), 1);

    const std::string sample = fmt::format("app \n\t{:16x} g(int)\n  a.c:3\n\t{:16x} main\n\n", 16, 32);
    const Result bare = read_result_text(sample + sample, "in");
    EXPECT_EQ(inclusive_in(bare, "", "g(int)"), 2);
    EXPECT_EQ(bare.series.at(0).profile.stacks.nodes.size(), 2U);
}

TEST(PerfScript, ReadsWhatThePerfOfThisMachinePrints) {
    const Sandbox box;
    const Finished recorded = box.shell("perf record -q -N -e cpu-clock -F 999 --call-graph dwarf,2048 -o data -- " +
                                        workload_path("three_callers") + " && perf script -i data > script");
    if (recorded.status != 0 || !contains(box.read("script"), "print_words")) {
        GTEST_SKIP() << "perf cannot record stacks here";
    }
    const Json report = box.pmubench({"report", "script", "--format", "json"}).json();
    const double samples = std::stod(box.shell("grep -c ' print_words' script").out);
    EXPECT_NEAR(report.row("cpu-time", "", {{"function", "print_words"}})["inclusive"].number(), samples / 999, 1e-6);
}

} // namespace pmubench::test
