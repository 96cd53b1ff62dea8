// The real Go, Catch2 and pytest-benchmark, and --harness output.
#include "analysis/base/file.h"
#include "tests/support/support.h"
#include "tests/support/this_machine.h"

#include <filesystem>

namespace pmubench::test {
namespace {

std::string harness_fixture(const std::string& name) {
    return source_path("tests/fixtures/harness/" + name);
}

// The benchmarks that have this metric, with their verdicts or else their states.
std::string benchmarks_with(const Json& report, const std::string& metric, const std::string& field = "") {
    std::string names;
    for (const Json& row : report["rows"].elements()) {
        if (row["metric"].text() == metric) {
            names += row["benchmark"].text() + (field.empty() ? "" : ' ' + row[field].text()) + ';';
        }
    }
    return names;
}

class GoHarness : public testing::Test {
  protected:
    void SetUp() override {
        if (!is_installed("go")) {
            GTEST_SKIP() << "go is not installed";
        }
        const Finished built = box.shell("cp '" + harness_fixture("go") + "'/* . && go test -vet=off -c -o cases");
        ASSERT_EQ(built.status, 0) << built.err;
    }

    Sandbox box;
};

TEST_F(GoHarness, CountsEachCasePerIteration) {
    const Finished run = box.shell("pmubench run --harness go -r 2 --format json -- ./cases -test.benchtime=50x");
    EXPECT_EQ(run.status, 3) << run.err;
    const Json report = run.json();
    EXPECT_EQ(benchmarks_with(report, "exec-status", "state"),
              "Spin pass;Touch/a+b_[x]-10 pass;Touch/a+b_[x]-100 pass;Group/broken fail;");
    EXPECT_TRUE(contains(run.out, "no input"));
    EXPECT_NEAR(report.row("page-faults", "Touch/a+b_[x]-100")["mean"].number(), 100, 3);
    EXPECT_EQ(report.row("pages/op", "Touch/a+b_[x]-10")["mean"].number(), 10);
    EXPECT_THROW(report.row("cpu-time", "Spin"), std::exception); // that of the process

    const Finished cpus = box.shell("pmubench run --harness go -r 1 --format json -- ./cases -test.benchtime=3x "
                                    "-test.bench Spin -test.cpu=1,3");
    EXPECT_EQ(benchmarks_with(cpus.json(), "wall-time"), "Spin;Spin;");
    EXPECT_GT(cpus.json().row("wall-time", "Spin", {{"procs", "3"}})["mean"].number(), 0);

    const Finished plain = box.shell("pmubench run -r 1 --format json -- ./cases -test.run=^$ -test.bench=Spin "
                                     "-test.benchtime=1ms");
    EXPECT_TRUE(contains(plain.json().note("harness-detected"), "use --harness go"));
}

TEST_F(GoHarness, SimulatesOneIteration) {
    if (!is_installed("valgrind")) {
        GTEST_SKIP() << "valgrind is not installed";
    }
    const Finished ab = box.shell("pmubench ab --harness go --simulate --warmup 0 --include Spin --format json "
                                  "'./cases -test.benchtime=30x' 'env WORK=1 ./cases -test.benchtime=30x'");
    EXPECT_EQ(ab.status, 1) << ab.err;
    EXPECT_NEAR(ab.json().row("sim-branches")["baseline"].number(), 100'000, 5000);
    EXPECT_NEAR(ab.json().row("sim-instructions")["ratio"].number(), 2, 0.1);
}

TEST_F(GoHarness, SamplesOneIteration) {
    if (!may_count()) {
        GTEST_SKIP() << "perf_event is refused here";
    }
    const Finished run = box.shell("pmubench run --harness go --include Spin --profile stack -r 2 --format json -- "
                                   "./cases -test.benchtime=300x");
    ASSERT_EQ(run.status, 0) << run.err;
    // 100,000 dependent steps, of between a third of a nanosecond and ten.
    const double seconds = run.json().row("cpu-time", "Spin", {{"function", "cases.spin"}})["mean"].number();
    EXPECT_GT(seconds, 3e-5);
    EXPECT_LT(seconds, 1e-3);
}

TEST(GoScript, ThatDropsTheOptionsGetsNoCounters) {
    const Sandbox box;
    box.write("bench", R"sh(echo >> log; printf 'BenchmarkA\t%d\t5 ns/op\nPASS\n' $((100 + $(wc -l < log))))sh");
    const Finished run = box.shell("pmubench run --harness go -r 2 --format json -- sh bench");
    EXPECT_EQ(run.status, 0) << run.out << run.err;
    EXPECT_EQ(run.json().row("wall-time", "A")["mean"].number(), 5e-9);
    EXPECT_FALSE(run.json().has_row("page-faults"));
    EXPECT_EQ(run.json().count_notes("harness-no-counters"), 1U);
}

void expect_catch2_cases(const std::string& flags) {
    const Sandbox box;
    const Finished built = box.shell("c++ -std=c++17 '" + harness_fixture("catch2_cases.cpp") + "' -o cases " + flags);
    ASSERT_EQ(built.status, 0) << built.err;
    const Finished ab = box.shell("pmubench ab --harness catch2 --format json './cases --reporter console' "
                                  "'env WORK=2 ./cases'");
    EXPECT_EQ(ab.status, 1) << ab.err;
    EXPECT_EQ(benchmarks_with(ab.json(), "wall-time", "verdict"),
              "alone, [or] \"not\"/only unchanged;pair/steady unchanged;pair/scaled regressed;");
    EXPECT_NEAR(ab.json().row("wall-time", "pair/scaled")["candidate"].number(), 0.006, 1e-5);

    const Finished one = box.shell("pmubench run --harness catch2 -r 1 --include steady --format json -- ./cases");
    EXPECT_EQ(benchmarks_with(one.json(), "exec-status"), "pair/steady;");
    const Finished hidden = box.shell("pmubench run --harness catch2 --format json -- ./cases '[!benchmark]'");
    EXPECT_EQ(benchmarks_with(hidden.json(), "exec-status", "state"), "hidden/broken fail;");

    const Finished saved = box.shell("./cases -r xml | pmubench report - --format json");
    EXPECT_NEAR(saved.json().row("wall-time", "pair/steady")["mean"].number(), 0.002, 1e-5);
}

// One test for each version, since the main() of version 2 takes ten seconds to compile.
TEST(Catch2Harness, MeasuresTheSystemsVersion) {
    const bool is_version_3 = std::filesystem::exists("/usr/include/catch2/catch_all.hpp");
    if (!is_version_3 && !std::filesystem::exists("/usr/include/catch2/catch.hpp")) {
        GTEST_SKIP() << "Catch2 is not installed";
    }
    expect_catch2_cases(is_version_3 ? "-lCatch2Main -lCatch2" : "");
}

TEST(Catch2Harness, MeasuresVersion3) {
    const char* prefix = std::getenv("PMUBENCH_TEST_BENCHMARK_PREFIX");
    const std::string at = prefix != nullptr ? prefix : "";
    if (!std::filesystem::exists(at + "/include/catch2/catch_all.hpp")) {
        GTEST_SKIP() << "set PMUBENCH_TEST_BENCHMARK_PREFIX to where Catch2 3 is installed";
    }
    expect_catch2_cases("-I" + at + "/include -L" + at + "/lib -Wl,-rpath," + at + "/lib -lCatch2Main -lCatch2");
}

TEST(PytestHarness, PairsTheCasesOfTwoFiles) {
    const Sandbox box;
    if (box.shell("/usr/bin/python3 -c 'import pytest_benchmark'").status != 0) {
        GTEST_SKIP() << "pytest-benchmark is not installed";
    }
    box.write("old.py", read_file(harness_fixture("pytest_cases.py")));
    box.write("new.py", read_file(harness_fixture("pytest_cases.py")));
    const Finished ab = box.shell("pmubench ab --harness pytest -r 1 --warmup 0 --format json "
                                  "'/usr/bin/python3 -m pytest old.py' 'env WORK=2 /usr/bin/python3 -m pytest new.py'");
    EXPECT_EQ(ab.status, 1) << ab.err;
    EXPECT_EQ(benchmarks_with(ab.json(), "wall-time", "verdict"),
              "test_scaled regressed;test_scaled_not[a b] unchanged;");
    EXPECT_NEAR(ab.json().row("wall-time", "test_scaled")["candidate"].number(), 0.002, 1e-7);
    EXPECT_NEAR(ab.json().row("fastest-round", "test_scaled")["ratio"].number(), 2, 1e-4);
    EXPECT_EQ(ab.json().count_notes("harness-skipped"), 1U);
}

// JMH's JSON with two forks, whose throughput is $1 on average.
constexpr const char* jmh_stand_in = R"sh(
    entry() { echo '{"benchmark": "'$1'", "mode": "thrpt", "primaryMetric": {"scoreUnit": "ops/s", "rawData": [['$(($2 - 1))'], ['$(($2 + 1))']]}}'; }
    echo "[$(entry steady 50), $(entry scaled $1)]")sh";

TEST(OutputHarness, FindsEachOfManyCasesInAnyOrder) {
    const Sandbox box;
    box.write("cases", "for n in $(seq 100 | shuf); do echo \"test c$n ... bench: $n ns/iter (+/- 0)\"; done");
    const Json report = box.shell("pmubench run --harness output -r 3 --format json -- sh cases").json();
    for (int n = 1; n <= 100; ++n) {
        const Json row = report.row("wall-time", "c" + std::to_string(n));
        EXPECT_NEAR(row["mean"].number(), n * 1e-9, 1e-15);
        EXPECT_EQ(row["n"].number(), 3);
    }
}

TEST(OutputHarness, AProcessIsOneRunAndItsOwnTimeIsNotGated) {
    const Sandbox box;
    box.write("jmh", jmh_stand_in);
    box.write("slow", "sleep 0.02; exec sh jmh 100");
    const Finished same = box.shell("pmubench ab --harness output --format json 'sh jmh 100' 'sh slow'");
    EXPECT_EQ(same.status, 0) << same.err;
    EXPECT_FALSE(same.json().has_row("wall-time"));

    const Finished ab =
        box.shell("pmubench ab --harness output --name j -r 3 -o ab.json --format json 'sh jmh 100' 'sh jmh 80'");
    EXPECT_EQ(ab.status, 1) << ab.err;
    EXPECT_EQ(benchmarks_with(ab.json(), "throughput", "verdict"), "j/steady unchanged;j/scaled regressed;");
    EXPECT_EQ(ab.json().row("throughput", "j/scaled", {{"mode", "thrpt"}})["n"].number(), 3);
    EXPECT_EQ(ab.json().row("throughput", "j/scaled")["candidate"].number(), 80);
    EXPECT_EQ(box.shell("pmubench compare ab.json").status, 1);
}

TEST(OutputHarness, NoGatePassesWithoutAReport) {
    const Sandbox box;
    box.write("two", "echo 'test a ... bench: 5 ns/iter (+/- 1)'; echo \"test b ... ${1:-bench: 5 ns/iter (+/- 1)}\"");
    const auto status_against = [&](const std::string& candidate) {
        return box.pmubench({"ab", "--harness", "output", "-r", "3", "sh two", candidate}).status;
    };
    EXPECT_EQ(status_against("sh ./two"), 0);
    EXPECT_EQ(status_against("sh two FAILED"), 1);
    EXPECT_EQ(status_against("sh two ignored"), 4);
    EXPECT_EQ(status_against("echo hello"), 1);
    EXPECT_EQ(status_against("true"), 1);
    EXPECT_EQ(status_against("false"), 1);
    EXPECT_TRUE(contains(box.shell("pmubench run --harness output -- echo '# JMH version: 1.37'").out, "-rf json"));
    EXPECT_EQ(box.shell("pmubench run --harness output --include nothing -- sh two").status, 2);
    EXPECT_TRUE(contains(box.shell("pmubench run --harness output --simulate -- sh two").err, "iteration count"));
    EXPECT_TRUE(contains(box.shell("pmubench run --harness go --harness-file f -- sh two").err, "--harness output"));
}

TEST(OutputHarness, NeverReadsAStaleFile) {
    const Sandbox box;
    box.write("out", "test a ... bench: 1 ns/iter (+/- 1)\n");
    const Finished stale = box.shell("pmubench run --harness output --harness-file out -- true");
    EXPECT_EQ(stale.status, 3);
    EXPECT_TRUE(contains(stale.out, "did not write out"));
    EXPECT_TRUE(box.exists("out"));

    box.write("append", "echo 'test a ... bench: 7 ns/iter (+/- 1)' >> out");
    const Json appended = box.shell("pmubench run --harness-file out -r 3 --format json -- sh append").json();
    EXPECT_EQ(appended.row("wall-time", "a")["max"].number(), 7e-9);
    EXPECT_EQ(appended.row("wall-time", "a")["min"].number(), 7e-9);

    box.write("once", "[ -e done ] || echo 'test a ... bench: 7 ns/iter (+/- 1)' > out; touch done");
    EXPECT_EQ(box.shell("pmubench run --harness-file out --warmup 0 -r 2 -- sh once").status, 3);
}

TEST(OutputHarness, TakesOnlyWhatARunWroteIntoAFolderOfASuite) {
    const Sandbox box;
    box.write("criterion", R"sh(mkdir -p $1/$2/new; cd $1/$2/new
        echo '{"full_id": "'$2'"}' > benchmark.json; echo '{"iters": [2], "times": ['$3']}' > sample.json)sh");
    box.write("suite.toml", R"([[benchmark]]
        name = "rust"
        directory = "crate"
        command = "sh ../criterion target{size} fib {size}"
        parameters = {size = [10, 30]}
        harness-file = "target{size}")");
    const Finished run = box.shell("mkdir crate; sh criterion crate/target10 gone 1; "
                                   "pmubench run --suite suite.toml -r 2 --format json");
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(benchmarks_with(run.json(), "wall-time"), "rust/fib;rust/fib;");
    EXPECT_EQ(run.json().row("wall-time", "rust/fib", {{"size", "30"}})["mean"].number(), 15e-9);
}

TEST(OutputHarness, ResumesWithTheRunsThatWereMade) {
    const Sandbox box;
    box.write("bench", R"sh(echo >> log; count=$(wc -l < log); sleep 0.11
        [ $count != 4 ] || exec kill -KILL $(cat pid)
        echo "test a ... bench: $count ns/iter (+/- 1)")sh");
    const std::string start = "echo $$ > pid; exec pmubench run --harness output --warmup 0 -r 4 -o r.json --resume "
                              "--format json -- sh bench";
    EXPECT_EQ(box.shell(start).status, 137);
    const Json report = box.shell(start).json();
    EXPECT_EQ(report.row("wall-time", "a")["min"].number(), 1e-9);
    EXPECT_EQ(report.row("wall-time", "a")["n"].number(), 4);
}

} // namespace
} // namespace pmubench::test
