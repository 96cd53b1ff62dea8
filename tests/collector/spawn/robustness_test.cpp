#include "tests/collector/cli/run_support.h"

namespace pmubench::test {
namespace {

class UnrulyCommands : public RunTest {
  protected:
    // Two runs finish. The third starts a child in a session of its own, and hangs until `action` is done to $pid.
    Finished disturb(const std::string& action, const std::string& launcher = "") const {
        sandbox.write("hang", count_executions() +
                                  "[ $n -lt 3 ] || { setsid sleep 100 & echo $! $$ $PPID > new; mv new pids; wait; }");
        return sandbox.shell(launcher +
                             " pmubench run --format json -r 5 --warmup 0 --cleanup 'touch cleaned' -o out.json -- sh "
                             "hang & pid=$!; until [ -e pids ]; do sleep 0.01; done; " +
                             action + "; wait $pid");
    }

    void await_no_survivors() const {
        for (int attempt = 0; attempt < 2500 && !survivors().empty(); ++attempt) {
            usleep(20'000);
        }
        EXPECT_EQ(survivors(), "");
    }
};

TEST_F(UnrulyCommands, ATimeoutEndsTheWholeTreeAndKeepsEarlierRuns) {
    sandbox.write("hang", count_executions() + "[ $n = 1 ] || { trap '' TERM; sleep 100 & echo $! $$ >> pids; "
                                               "setsid sleep 100 & echo $! >> pids; : > hanging; wait; }");
    Finished done;
    std::string cause;
    // A busy machine may need longer to get that far.
    for (int seconds = 1; seconds <= 64 && !sandbox.exists("hanging"); seconds *= 4) {
        sandbox.shell("rm -f executions pids");
        done = run("-r 4 --warmup 0 --timeout " + std::to_string(seconds) + " -- sh hang");
        cause = "run 2 timed out after " + std::to_string(seconds) + " s";
    }
    EXPECT_EQ(done.status, 3);
    EXPECT_TRUE(contains(done.json().note("run-failed"), cause));
    EXPECT_EQ(done.json().row("wall-time")["n"].number(), 1);
    EXPECT_EQ(survivors(), "");
}

TEST_F(UnrulyCommands, AChildThatOutlivesIsNotedAndEnded) {
    sandbox.write("leave", "setsid sleep 100 & echo $! >> pids; until grep -q '(sleep) S' /proc/$!/stat; do :; done");
    const Finished done = run("-r 2 -- sh leave");
    EXPECT_EQ(done.status, 0);
    EXPECT_EQ(done.json().count_notes("child-outlived"), 1U);
    EXPECT_EQ(survivors(), "");
}

TEST_F(UnrulyCommands, AServerFromSetupLivesUntilTheEnd) {
    const Finished done =
        run("-r 2 --setup '(head -c 1000000 /dev/zero >&2; touch up; exec sleep 100) & echo $! > pids' "
            "--prepare 'until [ -e up ]; do sleep 0.01; done' --cleanup 'kill -0 $(cat pids)' "
            "-- sh -c 'kill -0 $(cat pids)'");
    EXPECT_EQ(done.status, 0) << done.out;
    EXPECT_EQ(done.json().count_notes("child-outlived"), 0U);
    EXPECT_EQ(survivors(), "");
}

TEST_F(UnrulyCommands, InterruptsSaveCleanUpAndExitWith130) {
    for (const std::string name : {"INT", "TERM", "HUP"}) {
        sandbox.shell("rm -f executions pids cleaned out.json");
        const Finished done = disturb("kill -" + name + " $pid", "env --default-signal");
        EXPECT_EQ(done.status, 130) << name;
        EXPECT_EQ(done.json().count_notes("interrupted"), 1U);
        EXPECT_EQ(saved("out.json").series.at(0).find("wall-time")->size(), 2U);
        EXPECT_TRUE(sandbox.exists("cleaned"));
        EXPECT_EQ(survivors(), "");
    }
}

TEST_F(UnrulyCommands, ASignalToTheWholeJobIsNoFailureOfTheCommand) {
    const Finished done = disturb("kill -TERM $pid $(cat pids)");
    EXPECT_EQ(done.status, 130);
    EXPECT_EQ(done.json().row("exec-status")["state"].text(), "pass");
}

TEST_F(UnrulyCommands, ARunThatAnInterruptCutShortDoesNotCountEvenIfItExitsWell) {
    sandbox.write("quit", count_executions() + "[ $n -lt 3 ] || kill -TERM $(cut -d' ' -f4 /proc/$PPID/stat)");
    const Finished done = run("--warmup 0 -- sh quit");
    EXPECT_EQ(done.status, 130);
    EXPECT_EQ(done.json().row("wall-time")["n"].number(), 2);
}

TEST_F(UnrulyCommands, ACleanUpThatCannotStartKeepsTheRuns) {
    if (is_sanitized || !is_installed("prlimit")) {
        GTEST_SKIP() << "needs prlimit, and UBSan needs free descriptors";
    }
    sandbox.write("starve", "prlimit --nofile=3 --pid $(cut -d' ' -f4 /proc/$PPID/stat)");
    const Finished done = run("-r 3 --cleanup true -- sh starve");
    EXPECT_EQ(done.status, 3);
    EXPECT_TRUE(contains(done.json().note("run-failed"), "Too many open files"));
    EXPECT_EQ(done.json().row("wall-time")["n"].number(), 3);
}

TEST_F(UnrulyCommands, NohupIsRespected) {
    const Finished done = disturb("kill -HUP $pid; echo exit 0 > hang; kill $(cut -d' ' -f1 pids)", "nohup");
    EXPECT_EQ(done.status, 0) << done.out;
}

TEST_F(UnrulyCommands, NothingSurvivesWhenPmubenchIsKilled) {
    sandbox.write("out.json", "earlier");
    EXPECT_EQ(disturb("kill -KILL $pid").status, 137);
    await_no_survivors();
    EXPECT_EQ(sandbox.read("out.json"), "earlier");
}

TEST_F(UnrulyCommands, AnInterruptBeforeAnyRunKeepsTheEarlierFile) {
    sandbox.write("out.json", "earlier");
    EXPECT_EQ(run("-o out.json -- sh -c 'kill -TERM $PPID; sleep 100'").status, 130);
    EXPECT_EQ(sandbox.read("out.json"), "earlier");
}

TEST_F(UnrulyCommands, LosingTheSpawnerKeepsTheFinishedRuns) {
    sandbox.write("kill", count_executions() + "[ $n -lt 3 ] || { echo $$ > pids; kill -KILL $PPID; exec sleep 100; }");
    const Finished done = run("--warmup 0 -- sh kill");
    EXPECT_EQ(done.status, 3);
    EXPECT_EQ(done.json().row("wall-time")["n"].number(), 2);
    await_no_survivors();
}

TEST_F(UnrulyCommands, SignallingItsOwnGroupHitsOnlyTheCommand) {
    EXPECT_TRUE(contains(run("-- sh -c 'kill 0'").json().note("run-failed"), "SIGTERM"));
}

TEST_F(UnrulyCommands, OneThatStopsItselfFailsUnlessItIsContinued) {
    const Finished done = run("-- sh -c 'echo $$ > pids; kill -STOP $$'");
    EXPECT_EQ(done.status, 3);
    EXPECT_TRUE(contains(done.json().note("run-failed"), "stopped by SIGSTOP"));
    EXPECT_EQ(survivors(), "");
    EXPECT_EQ(run("-r 1 -- sh -c '(while kill -CONT $$; do :; done) & kill -STOP $$'").status, 0);
}

TEST_F(UnrulyCommands, OneThatReadsTheTerminalDoesNotHang) {
    if (!is_installed("script")) {
        GTEST_SKIP() << "script gives the terminal";
    }
    const Finished done = sandbox.shell("script -qec 'pmubench run -o out.json -- cat /dev/tty' /dev/null");
    EXPECT_EQ(done.status, 3);
    EXPECT_TRUE(contains(saved("out.json").series.at(0).failures.at(0).cause, "terminal"));
}

TEST_F(UnrulyCommands, AFloodOfOutputLeavesOnlyItsTail) {
    run("-o out.json -- sh -c 'head -c 200000000 /dev/zero >&2; seq 1000 >&2; exit 1'");
    EXPECT_EQ(saved("out.json").series.at(0).failures.at(0).output,
              "991\n992\n993\n994\n995\n996\n997\n998\n999\n1000");
    EXPECT_TRUE(contains(run("--timeout 0.1 -- sh -c 'yes >&2'").json().note("run-failed"), "timed out"));
}

TEST_F(UnrulyCommands, AnyDescriptorLimitGivesAResultOrItsCause) {
    if (is_sanitized) {
        GTEST_SKIP() << "UBSan needs two free descriptors to check a vptr, and reports an error without them";
    }
    std::string outcomes; // by limit: 'c' for the cause, 'r' for the whole result
    for (int limit = 8; limit <= 20; ++limit) {
        const Finished done =
            sandbox.shell("ulimit -n " + std::to_string(limit) + "; exec pmubench run -r 30 --format json -- true");
        const bool has_result = done.status == 0 && faults(done.json())["n"].number() == 30;
        const bool has_cause = done.status != 0 && contains(done.out + done.err, "Too many open files");
        outcomes += has_result ? 'r' : has_cause ? 'c' : '?';
    }
    const std::size_t too_low = std::min(outcomes.find('r'), outcomes.size() - 1);
    EXPECT_EQ(outcomes, std::string(too_low, 'c') + std::string(outcomes.size() - too_low, 'r'));
}

TEST_F(UnrulyCommands, AFullDiskStillGetsItsReport) {
    const Finished done = sandbox.shell("echo earlier > out.json; (ulimit -f 1; pmubench run -r 50 -o out.json "
                                        "--export out.html --format json -- true; echo $? >&2) | cat");
    EXPECT_TRUE(done.err.ends_with("\n2\n")) << done.err;
    EXPECT_TRUE(contains(done.err, "out.json"));
    EXPECT_TRUE(contains(done.err, "out.html"));
    EXPECT_EQ(done.json().row("wall-time")["n"].number(), 50);
    EXPECT_EQ(sandbox.read("out.json"), "earlier\n");
}

TEST_F(UnrulyCommands, ArtifactsThatCannotBeWrittenLeaveTheReport) {
    const Finished done =
        sandbox.shell("pmubench ab -r 3 --format json --artifacts gone --cleanup 'rm -rf gone; : > gone' true true");
    EXPECT_EQ(done.status, 2);
    EXPECT_EQ(done.json().row("wall-time")["n"].number(), 3);
}

TEST_F(UnrulyCommands, AClosedOutputLosesNoRun) {
    for (const std::string redirection : {"| true", ">&-", "<&- 2>&-"}) {
        sandbox.shell("rm -f out.json; pmubench run -r 3 -o out.json -- cat " + redirection);
        EXPECT_EQ(saved("out.json").series.at(0).find("wall-time")->values().size(), 3U) << redirection;
    }
}

TEST_F(UnrulyCommands, AnIgnoredChildSignalDoesNotHideTheEnding) {
    EXPECT_EQ(sandbox.shell("env --ignore-signal=CHLD pmubench run -r 2 -- true").status, 0);
}

// The other ways to measure, each with the script "unruly". The first `calm` executions finish two runs of each side.
struct MeasuringWay {
    std::string name, arguments;
    int calm = 2;
};

void PrintTo(const MeasuringWay& way, std::ostream* out) {
    *out << way.name;
}

class UnrulyEverywhere : public RunTest, public testing::WithParamInterface<MeasuringWay> {
  protected:
    void SetUp() override {
        if (GetParam().name == "profile" && !may_count()) {
            GTEST_SKIP() << "perf_event is refused";
        }
        const std::string suite = "[[benchmark]]\nname = 'unruly'\ncommand = 'sh unruly'\n";
        sandbox.write("plain.toml", suite);
        sandbox.write("extract.toml", suite + "[[benchmark.extract]]\nmetric = 'answer'\npattern = 'is (\\d+)'\n");
    }

    Finished measure(const std::string& misdeed, const std::string& redirection = "") const {
        sandbox.write("unruly", count_executions() + "[ $n != " + std::to_string(GetParam().calm + 1) +
                                    " ] || { echo $$ >> pids; " + misdeed + "; }; echo; echo it is 42");
        return sandbox.shell("rm -f executions out.json*; env --default-signal pmubench " + GetParam().arguments +
                             " -o out.json --warmup 0 " + (GetParam().name == "profile" ? "-- sh unruly" : "") +
                             redirection);
    }

    void expect_two_runs_and_no_survivor() const {
        EXPECT_GE(saved("out.json").series.at(0).find("wall-time")->values().size(), 2U);
        EXPECT_EQ(survivors(), "");
    }
};

TEST_P(UnrulyEverywhere, ASignalEndsACommandThatIgnoresIt) {
    for (const std::string name : {"TERM", "HUP"}) {
        EXPECT_EQ(
            measure("trap '' TERM HUP; kill -" + name + " $(cut -d' ' -f4 /proc/$PPID/stat); exec sleep 100").status,
            130);
        expect_two_runs_and_no_survivor();
    }
}

TEST_P(UnrulyEverywhere, AStoppedCommandFails) {
    EXPECT_NE(measure("kill -STOP $$").status, 0);
    EXPECT_TRUE(contains(sandbox.read("out.json"), "stopped by SIGSTOP"));
    expect_two_runs_and_no_survivor();
}

TEST_P(UnrulyEverywhere, ThreadsFloodsAndAFullOutputLoseNothing) {
    const Finished done = measure(
        workload_path("many_threads") + " 1000; head -c 80M /dev/zero; head -c 80M /dev/zero >&2", " > /dev/full");
    EXPECT_EQ(done.status, 2);
    EXPECT_TRUE(contains(done.err, "No space left"));
    EXPECT_FALSE(contains(sandbox.read("out.json"), "cause"));
    expect_two_runs_and_no_survivor();
}

TEST_P(UnrulyEverywhere, NoDescriptorOfOursReachesACommand) {
    const std::string list = "ls /proc/self/fd > ";
    sandbox.shell(list + "inherited");
    measure(list + "found");
    EXPECT_EQ(sandbox.read("found"), sandbox.read("inherited"));
}

INSTANTIATE_TEST_SUITE_P(Ways, UnrulyEverywhere,
                         testing::Values(MeasuringWay{"ab", "ab -r 3 'sh unruly 1' 'sh unruly 2'", 4},
                                         MeasuringWay{"suite", "run -r 3 --suite plain.toml"},
                                         MeasuringWay{"extract", "run -r 3 --suite extract.toml"},
                                         MeasuringWay{"profile", "run -r 2 --profile function"}),
                         testing::PrintToStringParamName());

} // namespace
} // namespace pmubench::test
