#include "tests/support/support.h"

namespace pmubench::test {
namespace {

constexpr const char* go_report = "BenchmarkSum-2   \t 1000000\t      1052 ns/op\nPASS\n";

// The report is printed by a program that gives nothing else away.
std::size_t harness_notes_for(const std::string& report, const std::string& flags = "") {
    const Sandbox box;
    box.write("printed", report);
    return box.shell("pmubench run -r 1 --format json -- sh -c 'cat printed' " + flags)
        .json()
        .count_notes("harness-detected");
}

TEST(PlainRuns, RecognisesAHarnessByItsReport) {
    for (const char* report : {
             go_report,
             R"({"Action":"output","Output":"BenchmarkSum-2   \t 1000000\t      1052 ns/op\n"})",
             "Benchmark           Time             CPU   Iterations\n",
             "benchmark name                       samples       iterations    estimated\n",
             "<BenchmarkResults name=\"sum\" samples=\"100\">\n",
             "-------------- benchmark: 1 tests --------------\n",
             "-------------- benchmark 'sums': 2 tests --------------\n",
             "sum                     time:   [26.029 µs 26.251 µs 26.505 µs]\n",
             "test sum ... bench:       1,052 ns/iter (+/- 12)\n",
             "Benchmark    Mode  Cnt  Score   Error  Units\nSums.sum  avgt  5  1.0 ± 0.1  us/op\n",
             "|               ns/op |                op/s |    err% |     total | benchmark\n",
         }) {
        EXPECT_EQ(harness_notes_for(report), 1U) << report;
    }
}

TEST(PlainRuns, SparesFixedCountsAndProgramsThatRunNoBenchmark) {
    EXPECT_EQ(harness_notes_for(go_report, "-test.bench=. -test.benchtime=100x"), 0U);
    EXPECT_EQ(harness_notes_for(go_report, "-test.bench=. -test.benchtime 100x"), 0U);
    EXPECT_EQ(harness_notes_for(go_report, "-test.bench=. -test.benchtime=100ms"), 1U);
    EXPECT_EQ(harness_notes_for("PASS\n", "-test.bench=Nothing"), 0U);
    EXPECT_EQ(harness_notes_for("All tests passed (1 assertion in 1 test case)\n"), 0U);
    EXPECT_EQ(harness_notes_for("my benchmark took 12 ns/op\n"), 0U);
}

TEST(PlainRuns, GoesByTheFlagsWhenNothingIsPrinted) {
    EXPECT_EQ(harness_notes_for("", "x -test.bench=."), 1U);
    EXPECT_EQ(harness_notes_for("", "x -test.run=."), 0U);
}

TEST(PlainRuns, NamesOnlyTheVariantThatCalibratesItselfEvenWithoutAWarmUp) {
    const Sandbox box;
    box.write("printed", go_report);
    box.write("fixed.sh", "cat printed # -test.benchtime=9x\n");
    box.write("free.sh", "cat printed # -test.bench=.\n");
    const Json report =
        box.pmubench({"ab", "-r", "1", "--warmup", "0", "--format", "json", "sh fixed.sh", "sh free.sh"}).json();
    EXPECT_EQ(report.count_notes("harness-detected"), 1U);
    EXPECT_TRUE(contains(report.note("harness-detected"), "calibrates itself"));
}

TEST(PlainRuns, LeavesTheOutputOfCountedRunsAlone) {
    const Sandbox box;
    box.pmubench({"run", "-r", "2", "--", "sh", "-c",
                  "if [ -p /proc/self/fd/1 ]; then echo pipe >> log; else echo null >> log; fi"});
    EXPECT_EQ(box.read("log"), "pipe\nnull\nnull\n");
}

} // namespace
} // namespace pmubench::test
