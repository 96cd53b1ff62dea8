#include "collector/harness/valgrind_output.h"

#include "tests/support/support.h"

namespace pmubench::test {
namespace {

Json simulated_once(std::vector<std::string> command) {
    command.insert(command.begin(), {"run", "--simulate", "-r", "1", "--warmup", "0", "--format", "json", "--"});
    return Sandbox().pmubench(command).json();
}

// Starting a program takes a few hundred thousand.
void expect_simulated_whole(const Json& report, double instructions) {
    EXPECT_NEAR(report.row("sim-instructions")["mean"].number(), instructions * 1.01, instructions * 0.01);
    for (const char* code : {"simulation-fork", "simulation-exec", "simulation-incomplete"}) {
        EXPECT_EQ(report.count_notes(code), 0U) << code;
    }
}

} // namespace

TEST(Simulation, ReadsTotalsByTheirNames) {
    const std::string file = "desc: x\ncmd: a\nevents: Ir Bc \nfl=a.c\n1 5 6\nsummary: 5000000000 6\n";
    EXPECT_EQ(parse_cachegrind_totals(file), (std::map<std::string, double>{{"Ir", 5e9}, {"Bc", 6}}));
    for (std::size_t cut = 0; cut < file.size(); ++cut) {
        EXPECT_TRUE(parse_cachegrind_totals(file.substr(0, cut)).empty()) << cut;
    }
}

TEST(Simulation, CountsAChildExactlyAndGatesOnThat) {
    const std::string spin = workload_path("spin");
    const Finished run = Sandbox().pmubench({"ab", "--simulate", "--shell", "--warmup", "0", "--format", "json",
                                             spin + " 1000000; true", spin + " 1050000; true"});
    EXPECT_EQ(run.status, 1) << run.err;
    const Json report = run.json();
    const Json& row = report.row("sim-instructions");
    EXPECT_NEAR(row["difference"].number(), 100000, 200); // process numbers differ in length
    EXPECT_EQ(row["basis"].text(), "exact");
    EXPECT_EQ(row["verdict"].text(), "regressed");
    EXPECT_NEAR(report.row("sim-branches")["difference"].number(), 50000, 100);
    EXPECT_FALSE(report.row("cpu-time")["gated"].boolean());
    EXPECT_FALSE(report.has_row("page-faults"));
    EXPECT_FALSE(report.has_row("instructions"));
}

TEST(Simulation, RepeatsAndLeavesOutAFailedRun) {
    const Sandbox box;
    const Finished run = box.pmubench({"run", "--simulate", "-r", "3", "--warmup", "0", "--format", "json", "--prepare",
                                       "if [ -e a ]; then : > b; fi; : > a", "--define", "twice=2*sim-instructions",
                                       "--", "test", "-e", "b"});
    EXPECT_EQ(run.status, 3);
    const Json report = run.json();
    EXPECT_EQ(report.row("sim-instructions")["n"].number(), 2);
    EXPECT_EQ(report.row("sim-instructions")["stddev"].number(), 0);
    EXPECT_EQ(report.row("twice")["mean"].number(), 2 * report.row("sim-instructions")["mean"].number());
}

TEST(Simulation, CountsWorkAroundAForkOnce) {
    for (const char* way : {"fork", "vfork", "spawn", "in-child", "in-clone"}) {
        SCOPED_TRACE(way);
        expect_simulated_whole(simulated_once({workload_path("elsewhere"), way, "15000000"}), 30e6);
    }
}

TEST(Simulation, CountsWorkBeforeAnExec) {
    for (const char* way : {"exec", "fexec", "in-child-exec", "in-thread-exec"}) {
        SCOPED_TRACE(way);
        expect_simulated_whole(simulated_once({workload_path("elsewhere"), way, "15000000"}), 30e6);
    }
}

TEST(Simulation, FollowsAChainOfProgramsInOneProcess) {
    const std::string script = "(:); \"$0\" exec 20000000; exec \"$0\" exec 30000000";
    expect_simulated_whole(simulated_once({"env", "sh", "-c", script, workload_path("elsewhere"), "<é>\\ \n"}), 100e6);
}

TEST(Simulation, SaysWhenAForkOrAnExecCannotBeFollowed) {
    const Json forked = simulated_once({workload_path("elsewhere"), "raw-fork", "1000"});
    EXPECT_EQ(forked.count_notes("simulation-fork"), 1U);
    EXPECT_EQ(forked.count_notes("simulation-exec"), 0U);
    const Json replaced = simulated_once({"env", workload_path("elsewhere"), "raw-exec", "1000"});
    EXPECT_EQ(replaced.count_notes("simulation-exec"), 1U);
    EXPECT_EQ(replaced.count_notes("simulation-fork"), 0U);
}

TEST(Simulation, AnnouncesTheRunsThatItMakes) {
    const Sandbox box;
    const Finished ab = box.pmubench({"ab", "--simulate", "--warmup", "0", "--prepare", "echo >> log", "true", "true"});
    EXPECT_TRUE(contains(ab.err, "Expect 1 run of each"));
    EXPECT_EQ(box.read("log"), "\n\n");
}

TEST(Simulation, TakesAnyTemporaryFolder) {
    const Finished run = Sandbox().shell("mkdir 100%p && TMPDIR=100%p pmubench run --simulate -r 1 --warmup 0 -- true");
    EXPECT_EQ(run.status, 0) << run.out;
}

TEST(Simulation, NeedsValgrindAndNoEvents) {
    const Sandbox box;
    const Finished missing =
        box.run({"env", "PATH=" + box.path(), pmubench_path(), "run", "--simulate", "--", "/bin/true"});
    EXPECT_EQ(missing.status, 2);
    EXPECT_TRUE(contains(missing.err, "needs valgrind"));
    EXPECT_EQ(box.pmubench({"run", "--simulate", "-e", "page-faults", "--", "true"}).status, 2);
}

} // namespace pmubench::test
