// The uses of the four scripts that pmubench replaces, from their files to the exit code.
#include "tests/analysis/io/reading.h"

#include <algorithm>
#include <fmt/core.h>

namespace pmubench::test {
namespace {

// "benchmark metric verdict" for each row that is not unchanged.
Words findings_in(const Json& report) {
    Words findings;
    for (const Json& row : report["rows"].elements()) {
        if (row["verdict"].text() != "unchanged" && row["gated"].boolean()) {
            const std::string function = row["labels"].has("function") ? ':' + row["labels"]["function"].text() : "";
            findings.push_back(fmt::format("{}{} {} {}", row["benchmark"].text(), function, row["metric"].text(),
                                           row["verdict"].text()));
        }
    }
    std::sort(findings.begin(), findings.end());
    return findings;
}

struct NightlyLog {
    std::string prefix, time_word, text;

    NightlyLog& phase(const char* state, const char* phase, const char* program, const char* seconds) {
        text += fmt::format("\nTEST-{0}: {1} {2}/SingleSource/{3}\nTEST-RESULT-{1}-time: {4}   {5}\n", state, phase,
                            prefix, program, time_word, seconds);
        return *this;
    }
};

TEST(FindRegressions, ComparesLogsFromBeforeAndAfter2012) {
    NightlyLog before{"/home/a/llvm-test", "program"};
    NightlyLog after{"/b/llvm-test/test-2015-12-21_15-36-50", "user"};
    const auto both = [&](const char* phase, const char* program, const char* old_state, const char* old_time,
                          const char* state, const char* time) {
        before.phase(old_state, phase, program, old_time);
        after.phase(state, phase, program, time);
    };
    both("exec", "slower", "PASS", "1.0", "PASS", "1.2");
    both("compile", "slower", "PASS", "2.0", "PASS", "2.5");
    both("exec", "at-limit", "PASS", "1.0", "PASS", "1.05");
    both("exec", "faster", "PASS", "1.0", "PASS", "0.5");
    both("exec", "tiny", "PASS", "0.0010", "PASS", "0.0011");
    both("exec", "breaks", "PASS", "1.0", "FAIL", "0.0");
    both("exec", "mended", "FAIL", "0.0", "PASS", "3.0");
    both("exec", "expected", "PASS", "1.0", "XFAIL", "9.0");
    both("exec", "untimed", "PASS", "", "PASS", "");
    before.phase("PASS", "compile", "gone", "1.0");
    after.phase("PASS", "exec", "slower.Subtest.x", "1.0");
    const Sandbox sandbox;
    const Finished done = sandbox.pmubench(
        {"compare", sandbox.write("old.log", before.text), sandbox.write("new.log", after.text), "--format", "json"});
    EXPECT_EQ(done.status, 1);
    EXPECT_EQ(
        findings_in(done.json()),
        (Words{"SingleSource/breaks exec-status regressed", "SingleSource/expected exec-time removed",
               "SingleSource/faster exec-time improved", "SingleSource/gone compile-status removed",
               "SingleSource/gone compile-time removed", "SingleSource/mended exec-status improved",
               "SingleSource/slower compile-time regressed", "SingleSource/slower exec-time regressed",
               "SingleSource/slower.Subtest.x exec-status added", "SingleSource/slower.Subtest.x exec-time added"}));
    EXPECT_DOUBLE_EQ(done.json().row("exec-time", "SingleSource/slower")["ratio"].number(), 1.2);
    EXPECT_EQ(sandbox.pmubench({"compare", "new.log", "new.log"}).status, 0);
}

TEST(FindRegressions, ReadsLabelsWithoutValuesAndNamesDamage) {
    const Result result =
        read_sample("TEST-PASS: compile /a\nTEST-RESULT-compile-time: TEST-RESULT-compile-real-time: "
                    "TEST-PASS: exec /a\nTEST-RESULT-exec-time: TEST-RESULT-exec-real-time: real 2.5\n");
    EXPECT_EQ(imported(result, "a", "compile-time")[0].missing, Missing::undefined);
    EXPECT_EQ(imported_mean(result, "a", "exec-real-time"), 2.5);
    const std::string start = "TEST-PASS: exec /a\nTEST-RESULT-exec-time: user 1\n";
    EXPECT_TRUE(contains(reading_error(start + "TEST-RESULT-exec-real-time: real 1.x\n"), "in:3: the time '1.x'"));
    EXPECT_TRUE(contains(reading_error(start + "TEST-PAS\nTEST-RESULT-exec-time: user 1\n"), "in:4: "));
}

std::string summary_row(const char* path, const char* counters) {
    return fmt::format("{}   10 /  20   30   40 /  50   60 /  70   1.5{}\n", path, counters);
}

std::string summary_file() {
    std::string text = "Path  Traces / Frags  Heap  BB Used/Cap  Trace U/Cap  Minutes\n"
                       "Cycles\tInst._Retired\tdata_mem_refs\tDCU_misses\tDCU_lines_allocated\tInst._Fetches\t"
                       "L2_lines_allocated\tprefetch_NTA_dispatched\tprefetch_NTA_miss_all_caches\n-----\n-----\n";
    for (const char* path : {"./native/a_b/1", "./native/a_b/2", "./native/alone/3"}) {
        text += summary_row(path, "\t1000\t2000\t500\t300\t10\t1500\t4\t0");
    }
    for (const char* path : {"./rio/a_b/4", "./rio/a_b/5", "./rio/a_b/6"}) {
        text += summary_row(path, "\t2000\t2000\t500\t900\t20\t1500\t4\t0");
    }
    return text + summary_row("./rio/a_b/7", "\t9\t9\t9\t9\t9\t9\t9\t9  Error") +
           summary_row("./rio/a_b/8", "\t-1\t2000\t500\t900\t20\t1500\t4\t0");
}

TEST(CombineRuns, AveragesGoodRunsAndGivesTheRatios) {
    const Sandbox sandbox;
    const Finished done = sandbox.pmubench(
        {"compare", sandbox.write("s", summary_file()), "--ratio", "rio", "native", "--details", "--format", "json"});
    EXPECT_EQ(done.status, 0);
    const Json report = done.json();
    const auto sides = [&](const char* metric) {
        return Runs{report.row(metric)["baseline"].number(), report.row(metric)["candidate"].number()};
    };
    EXPECT_EQ(report.row("cycles")["ratio"].number(), 2);
    EXPECT_EQ(sides("ipc"), (Runs{2, 1}));
    EXPECT_EQ(sides("l1d-miss-latency"), (Runs{30, 45}));
    EXPECT_EQ(sides("l1d-miss-rate"), (Runs{0.02, 0.04}));
    EXPECT_EQ(sides("l2-miss-rate"), (Runs{0.002, 0.002}));
    EXPECT_TRUE(report.row("data-references-per-nta-prefetch")["baseline"].is_null());
    EXPECT_TRUE(report.row("nta-prefetch-miss-rate")["ratio"].is_null());
    EXPECT_TRUE(contains(done.out, "./native/alone"));
    EXPECT_EQ(sandbox.pmubench({"compare", "s", "--ratio", "rio", "native", "--gate", "cycles"}).status, 1);
    const std::string latex =
        sandbox.pmubench({"compare", "s", "--ratio", "rio", "native", "--include", "a_b", "--format", "latex"}).out;
    EXPECT_TRUE(contains(latex, "a\\_b"));
    EXPECT_FALSE(contains(latex, "alone"));
}

TEST(CombineRuns, TheShortReportHasEveryCounterOfEveryPair) {
    std::string text = "Path  Traces / Frags\nCycles\tBogus_branches\n-----\n";
    for (int pair = 0; pair < 26; ++pair) {
        text += summary_row(fmt::format("native/p{}/1", pair).c_str(), "\t100\t100");
        text += summary_row(fmt::format("rio/p{}/2", pair).c_str(), pair == 25 ? "\t200\t777" : "\t200\t100");
    }
    const Sandbox sandbox;
    EXPECT_TRUE(
        contains(sandbox.pmubench({"compare", sandbox.write("s", text), "--ratio", "rio", "native"}).out, "7.77"));
}

TEST(CombineRuns, TakesEachHeaderAndNamesDamage) {
    const std::string bare = "Path  Traces / Frags  Heap\n-----\n" + summary_row("x/1", "");
    EXPECT_EQ(imported_mean(read_sample(bare), "x", "wall-time"), 90);
    EXPECT_EQ(imported_mean(read_sample("Summary -find x\n\n" + bare), "x", "heap"), 30 * 1024);
    EXPECT_TRUE(contains(reading_error(bare + "x/2   10 /  20\n"), "in:4: "));
    EXPECT_TRUE(
        contains(reading_error(summary_file() + summary_row("x/9", "\t1\t2")), "in:13: the row has 2 counters"));
}

std::string linaro_file(const std::string& rows) {
    return "benchmark,symbol,rel_sample,sample_x,sample_y,size_x,size_y,num_vect_loops_x,num_vect_loops_y,"
           "symbol_md5sum_x,symbol_md5sum_y,status_x,status_y\n" +
           rows;
}

TEST(OutputBmkResults, AppliesThresholdsByLevelAndWritesArtifacts) {
    const Sandbox sandbox;
    sandbox.write("r.csv", linaro_file("a,a_base.default,103,100000,103000,1000,1010,9,9,,,success,success\n"
                                       "a,[.] hot,146,1525,2231,100,110,2,1,h1,h2,,failed-to-run\n"
                                       "a,[.] warm,114,5000,5700,100,111,,,h1,h2,,\n"
                                       "a,[.] same,200,5000,10000,,,,,h1,h1,,\n"
                                       "a,[.] cold,300,10,30,,,,,h1,h2,,\n"
                                       "a,[.] inlined,-1,4000,-1,80,-1,,,h1,,,\n"
                                       "b,b_base.default,-1,500,-1,1000,1000,,,,,success,failed-to-run\n"
                                       "c,c_base.default,125,,,,,,,,,,\n"
                                       "Mean,mean,500,1,5,,,,,,,,\n"));
    const Finished done = sandbox.pmubench({"compare", "r.csv", "--artifacts", "out", "--format", "json"});
    EXPECT_EQ(done.status, 1);
    EXPECT_EQ(findings_in(done.json()),
              (Words{"a sample regressed", "a:hot num_vect_loops regressed", "a:hot sample regressed",
                     "a:warm size regressed", "b status regressed", "c sample regressed"}));
    EXPECT_EQ(done.json().row("sample", "c")["ratio"].number(), 1.25);
    EXPECT_TRUE(done.json().row("sample", "c")["baseline"].is_null());
    EXPECT_TRUE(
        contains(sandbox.read("out/symbol.regression"), "a:hot slowed down by 46% from 1525 to 2231 perf samples"));
    EXPECT_TRUE(contains(sandbox.read("out/exe.regression"), "slowed down by 25%"));
    EXPECT_TRUE(contains(sandbox.read("out/any.skipped"), "a:same"));
    EXPECT_TRUE(contains(sandbox.read("out/any.skipped"), "a:cold"));
    EXPECT_TRUE(sandbox.exists("out/status.regression"));
}

TEST(OutputBmkResults, VariabilityRaisesTheThresholdAndStaleFilesGo) {
    const Sandbox sandbox;
    sandbox.write("r.csv", linaro_file("a,a_base.default,105,1000,1050,,,,,,,,\n"));
    sandbox.write("v.csv", "benchmark,symbol,sample_variation_average\na,a_base.default,2\n");
    EXPECT_EQ(sandbox.pmubench({"compare", "r.csv", "--artifacts", "out"}).status, 1);
    EXPECT_TRUE(sandbox.exists("out/results.regressions"));
    EXPECT_EQ(sandbox.pmubench({"compare", "r.csv", "--artifacts", "out", "--variability", "v.csv"}).status, 0);
    EXPECT_FALSE(sandbox.exists("out/results.regressions"));
    EXPECT_EQ(sandbox.read("out/extra-bisect-params"), "extra_build_params=\n");
}

TEST(OutputBmkResults, RowsThatShareANameAreNoRepeats) {
    const Result result = read_sample(linaro_file("a,x_base.default,,1,2,,,,,,,,\na,y_base.default,,3,4,,,,,,,,\n"
                                                  "a,[.] f,,5,6,,,,,,,,\na,[k] f,,7,8,,,,,,,,\n"));
    EXPECT_EQ(imported_mean(result, "a executable=y_base.default variant=baseline", "sample"), 3);
    EXPECT_EQ(FlatSeries(result).size(), 8U);
}

double vtune_value(const Result& result, const std::string& function, const std::string& metric) {
    return imported_mean(result, SeriesKey{"vtune", {{"function", function}}}.title(), metric);
}

TEST(VtuneNotebook, SumsAndWeightsTheRowsOfAFunction) {
    const Result result = read_sample("war: Only some, CPU Time\n"
                                      "Source Function / Function / Call Stack\tCPU Time\tSpin Time\tInstructions "
                                      "Retired\tCPI Rate\tRetiring\tAverage CPU Frequency\tModule\n"
                                      "[Loop at line 7 in f]\t1.500s\t0s\t3,000,000\t0.500\t40.0%\t3.0 GHz\tm\n"
                                      "[Loop at line 7 in f]\t500ms\t0s\t1,000,000\t2.500\t80.0%\t1000.0 MHz\tm\n"
                                      "operator[]\t1.234s\t\t1,000\t1.000\t\t\tm\n[Outside any "
                                      "loop]\t1s\t\t\t\t\t\t\n[Unknown stack frame(s)]\t9s\t\t\t\t\t\t\n");
    EXPECT_EQ(vtune_value(result, "7 in f", "CPU Time"), 2);
    EXPECT_EQ(vtune_value(result, "7 in f", "Instructions Retired"), 4e6);
    EXPECT_DOUBLE_EQ(vtune_value(result, "7 in f", "CPI Rate"), 1);
    EXPECT_DOUBLE_EQ(vtune_value(result, "7 in f", "Retiring"), 0.5);
    EXPECT_DOUBLE_EQ(vtune_value(result, "7 in f", "Average CPU Frequency"), 2.5);
    EXPECT_EQ(vtune_value(result, "operator[]", "CPU Time"), 1.234);
    EXPECT_EQ(vtune_value(result, "operator[]", "Instructions Retired"), 1000);
    EXPECT_EQ(vtune_value(result, "Outside any loop", "CPU Time"), 1);
    EXPECT_EQ(result.series.at(0).profile.functions.size(), 3U);
    EXPECT_EQ(result.metrics.size(), 5U);
    EXPECT_TRUE(result.notes.empty());
    EXPECT_TRUE(contains(reading_error("Function,CPU Time\nf,1\ng,1.5x\n"), "in:3: '1.5x'"));
}

TEST(VtuneNotebook, TheCaseOfTitlesChangesNothingAndABadCellSpoilsItsSum) {
    EXPECT_TRUE(read_sample("function,cpu time:self,hardware event count:inst_retired.any\nf,1,2\n") ==
                read_sample("Function,CPU Time:Self,Hardware Event Count:INST_RETIRED.ANY\nf,1,2\n"));
    EXPECT_EQ(read_sample("Function,CPU Time\nf,1\nf,#N/A\n")
                  .series.at(0)
                  .profile.functions.at(0)
                  .runs.columns.at(0)[0]
                  .missing,
              Missing::undefined);
}

TEST(VtuneNotebook, FindsTheFunctionsInAnyColumn) {
    const Result usual = read_sample("Function,CPU Time,Retiring,Module\nf,1,20%,m\nf,3,60%,m\ng,2,10%,m\n");
    EXPECT_DOUBLE_EQ(vtune_value(usual, "f", "Retiring"), 0.5);
    EXPECT_TRUE(read_sample("Module,Function,CPU Time,Retiring\nm,f,1,20%\nm,f,3,60%\nm,g,2,10%\n") == usual);
    EXPECT_TRUE(read_sample("CPU Time,Retiring,Module,Function\n1,20%,m,f\n3,60%,m,f\n2,10%,m,g\n") == usual);
    EXPECT_TRUE(contains(reading_error("CPU Time:Total,Function Stack\n100,Total\n"), "in the first column"));
}

TEST(VtuneNotebook, LeavesOutAClosingSumButNotAFunctionCalledTotal) {
    const Result summed = read_sample("Function,CPU Time\nf,2\ng,1\nTotal,3\n");
    EXPECT_EQ(summed.series.at(0).profile.functions.size(), 2U);
    EXPECT_EQ(summed.notes.at(0).code.text(), "total-row");
    EXPECT_EQ(vtune_value(read_sample("Function,CPU Time\nf,2\ng,1\nTotal,0.5\n"), "Total", "CPU Time"), 0.5);
}

TEST(VtuneNotebook, LeavesOutALeadingSumButNotTheHottestFunction) {
    const Result summed = read_sample("Function,CPU Time\nTotal,3\nf,2\ng,1\n");
    EXPECT_EQ(summed.series.at(0).profile.functions.size(), 2U);
    EXPECT_EQ(vtune_value(summed, "f", "CPU Time"), 2);
    EXPECT_EQ(note_codes_of(summed), Words{"total-row"});
    EXPECT_EQ(vtune_value(read_sample("Function,CPU Time\nsum,9\nf,2\ng,1\n"), "sum", "CPU Time"), 9);
}

TEST(VtuneNotebook, TopDownTotalsAreSharesAndRecursionCountsOnce) {
    const Result result = read_sample("Function Stack,CPU Time:Total,CPU Time:Self,Module\nTotal,100.0,0.0,[Unknown]\n"
                                      " \"walk<a, b>\",75.0,1.0,m\n  \"walk<a, b>\",50.0,2.0,m\n"
                                      " operator\"\"_x,25.0,0.5,m\n  \"walk<a, b>\",12.5,0.5,m\n");
    EXPECT_EQ(vtune_value(result, "walk<a, b>", "CPU Time:Total"), 0.875);
    EXPECT_EQ(vtune_value(result, "walk<a, b>", "CPU Time:Self"), 3.5);
    EXPECT_EQ(vtune_value(result, "operator\"\"_x", "CPU Time:Self"), 0.5);
    EXPECT_EQ(result.info("CPU Time:Total").unit, "ratio");
    EXPECT_EQ(result.info("CPU Time:Self").unit, "seconds");
}

TEST(VtuneNotebook, ScalesByFileNameAndComparesTwoReports) {
    const Sandbox sandbox;
    sandbox.write("100.csv", "Function,CPU Time\nsolve,1.0\nsetup,0.5\n");
    sandbox.write("1000.csv", "Function;CPU Time;Spin Time\nsolve;60,0;0,5\nsetup;0,5;0\nsolve;40,0;0\n");
    sandbox.write("200.csv", "Function\tCPU Time\nsolve\t4.0s\n");
    const Json report =
        sandbox.pmubench({"scaling", "100.csv", "1000.csv", "200.csv", "--select", "CPU Time", "--format", "json"})
            .json();
    EXPECT_NEAR(report.row("CPU Time", "vtune", {{"function", "solve"}})["exponent"].number(), 2, 1e-9);
    const Json& gap = report.row("CPU Time", "vtune", {{"function", "setup"}})["points"].at(1);
    EXPECT_EQ(gap["x"].number(), 200);
    EXPECT_TRUE(gap["value"].is_null());
    const Finished done = sandbox.pmubench({"compare", "100.csv", "200.csv", "--format", "json"});
    EXPECT_EQ(done.status, 1);
    EXPECT_EQ(findings_in(done.json()), Words{"vtune:solve CPU Time regressed"});
}

} // namespace
} // namespace pmubench::test
