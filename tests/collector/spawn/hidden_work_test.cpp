#include "tests/collector/cli/run_support.h"

namespace pmubench::test {
namespace {

class HiddenWork : public RunTest {
  protected:
    void SetUp() override { sandbox.shell("mkfifo request answer"); }

    static std::string spin(const std::string& rounds) { return workload_path("spin") + ' ' + rounds; }
    static std::string server(const std::string& work) {
        return "(while read x < request; do " + work + "; echo > answer; done) &";
    }
    static constexpr const char* client = "sh -c 'echo > request; read x < answer'";
    static constexpr const char* for_ever = "1000000000000000";
};

TEST_F(HiddenWork, AChildThatIsStillWorkingWasCutOff) {
    for (const std::string& command : {"setsid -f " + spin(for_ever), "sh -c '(" + spin(for_ever) + "; true) &'",
                                       std::string("sh -c 'while :; do /bin/true; done &'")}) {
        const Json report = run("-r 1 --warmup 0 -- " + command).json();
        EXPECT_EQ(report.count_notes("work-cut-off"), 1U) << command;
        EXPECT_EQ(report.count_notes("child-outlived"), 0U) << command;
    }
}

TEST_F(HiddenWork, TheNoteNamesItsSideAndKeepsTheGateFromPassing) {
    const Finished done =
        sandbox.pmubench({"ab", "-r", "3", "-o", "out.json", spin("50000000"), "setsid -f " + spin(for_ever)});
    EXPECT_EQ(done.status, 4) << done.out;
    const Result result = saved("out.json");
    const auto note = std::ranges::find(result.notes, NoteCode("work-cut-off"), &Note::code);
    ASSERT_NE(note, result.notes.end());
    EXPECT_FALSE(note->concerns(result.series.at(0).key));
    EXPECT_TRUE(note->concerns(result.series.at(1).key));
}

TEST_F(HiddenWork, AnOrphanThatEndsInTimeIsPartOfTheCommand) {
    sandbox.write("orphan", "(" + workload_path("touch_pages") + " 10000 & echo $! > pid)\n" +
                                "while kill -0 $(cat pid) 2> /dev/null; do sleep 0.01; done");
    const Json report = run("-r 1 --warmup 0 -- sh orphan").json();
    EXPECT_GE(report.row("max-rss")["mean"].number(), 10000.0 * getpagesize());
    EXPECT_EQ(report.count_notes("cpu-time-incomplete") + report.count_notes("work-cut-off"), 0U);
}

TEST_F(HiddenWork, AnIdleLeftoverBringsItsCpuTime) {
    // It uses 0.1 s by the kernel's account, says so, and rests.
    sandbox.write("worker", "until [ $t -ge 10 ]; do read -r _ _ _ _ _ _ _ _ _ _ _ _ _ u s _ < /proc/$$/stat; "
                            "t=$((u + s)); done; echo > answer; read x < request");
    const Json report = run("-r 1 --warmup 0 -- sh -c 't=0 sh worker & read x < answer'").json();
    EXPECT_GE(report.row("cpu-time")["mean"].number(), 0.1);
    EXPECT_EQ(report.count_notes("child-outlived"), 1U);
}

TEST_F(HiddenWork, CpuTimeThatNobodyWaitedForIsMissed) {
    if (!may_count()) {
        GTEST_SKIP() << "only a counter can see it";
    }
    for (const std::string events : {"", "-e task-clock", "-e page-faults"}) {
        const std::string start = "-r 3 " + events + " -- ";
        const std::string work = spin("100000000");
        EXPECT_EQ(run(start + workload_path("unwaited") + ' ' + work).json().count_notes("cpu-time-incomplete"), 1U);
        EXPECT_EQ(run(start + "sh -c '" + work + "; true'").json().count_notes("cpu-time-incomplete"), 0U);
    }
}

TEST_F(HiddenWork, AServerThatWorksDuringTheRunsIsNoted) {
    const std::string work = spin("50000000");
    for (const std::string& hook :
         {"--setup '" + server(work) + "'", "--prepare '(read x < request; " + work + "; echo > answer) &'"}) {
        EXPECT_TRUE(contains(run("-r 3 " + hook + " -- " + client).json().note("hook-not-counted"), "--gate")) << hook;
    }
}

TEST_F(HiddenWork, AServerThatDoesTwiceTheWorkDoesNotPass) {
    const auto serving = [](const std::string& rounds) {
        return " -r 3 --gate page-faults --threshold 50% --setup '" + server(spin(rounds)) + "' -- " + client;
    };
    ASSERT_EQ(run("-o base.json" + serving("50000000")).status, 0);
    EXPECT_EQ(run("--baseline base.json" + serving("100000000")).status, 4);
}

TEST_F(HiddenWork, AServerThatOnlyStartsIsNot) {
    const std::string start = "(" + spin("50000000") + "; echo > answer; read x < request) & read x < answer";
    for (const std::string& hooks : {"--setup '" + start + "'", "--prepare '" + start + "'",
                                     "--setup 'sleep 1000 &' --prepare '" + spin("50000000") + "'"}) {
        EXPECT_EQ(run("-r 3 " + hooks + " -- true").json().count_notes("hook-not-counted"), 0U) << hooks;
    }
    sandbox.write("first", count_executions() + "[ $n != 1 ] || " + client);
    const std::string late_start = "(read x < request; " + spin("50000000") + "; echo > answer; read x < request) &";
    EXPECT_EQ(run("-r 5 --setup '" + late_start + "' -- sh first").json().count_notes("hook-not-counted"), 0U);
}

} // namespace
} // namespace pmubench::test
