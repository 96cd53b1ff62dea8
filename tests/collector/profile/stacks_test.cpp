#include "analysis/io/read.h"
#include "collector/profile/sampling_plan.h"
#include "tests/support/fake_kernel.h"
#include "tests/support/guest.h"
#include "tests/support/recorded_stacks.h"

#include <algorithm>
#include <sstream>

namespace pmubench::test {
namespace {

std::string profile_note(const Result& result, std::string_view code) {
    const auto note = std::ranges::find(result.notes, code, [](const Note& each) { return each.code.text(); });
    return note != result.notes.end() ? note->message : "";
}

double own_cost_of(const Result& result, const std::string& name, const std::string& metric) {
    for (const ProfiledFunction& function : result.series.at(0).profile.functions) {
        if (function.site.function == name) {
            return function.runs.find(metric)->values().at(0);
        }
    }
    return 0;
}

void expect_the_split(const RecordedStacks& stacks, double tolerance) {
    SCOPED_TRACE(stacks.text());
    const double leaf = stacks.cost({";leaf;"});
    EXPECT_NEAR(stacks.cost({";_start;", ";main;sixty;inlined_outer*;inlined_inner*;leaf;"}) / leaf, 0.6, tolerance);
    EXPECT_NEAR(stacks.cost({";_start;", ";main;thirty;leaf;"}) / leaf, 0.3, tolerance);
    EXPECT_NEAR(stacks.cost({";_start;", ";main;ten;", "qsort", ";compare_slowly;leaf;"}) / leaf, 0.1, tolerance);
    EXPECT_LT(stacks.share({"[cut short]"}), 0.01);
}

void expect_every_kind_of_frame(const RecordedStacks& stacks) {
    SCOPED_TRACE(stacks.text());
    EXPECT_GT(stacks.share({";in_thread;leaf;"}), 0.01);
    EXPECT_GT(stacks.share({";main;everywhere;in_child;leaf;"}), 0.01);
    EXPECT_GT(stacks.share({";main;recur;leaf;"}), 0.01); // after an exec
    EXPECT_GT(stacks.share({";main;everywhere;interrupted;", ";handler;leaf;"}), 0.01);
    EXPECT_GT(stacks.share({";main;everywhere;ask_the_time;", "clock_gettime;", ";[vdso];"}), 0.005);
    EXPECT_GT(stacks.share({";main;everywhere;through_stubs;"}), 0.005);
    EXPECT_GT(stacks.share({";main;everywhere;load;in_plugin;"}), 0.01);
    EXPECT_NEAR(stacks.share({";[call_paths];"}), stacks.share({";main;", ";[call_paths];"}), 0.002); // the stubs
    EXPECT_LT(stacks.share({"[cut short]"}), 0.01);
}

// Each of three threads waits for the lock while it is held, unless the thread is late.
void expect_the_convoy(const Result& result, double seconds) {
    const double held = own_cost_of(result, "hold_the_lock", "off-cpu");
    EXPECT_GE(held, 0.99 * seconds);
    EXPECT_NEAR(own_cost_of(result, "queue_up", "off-cpu") / held, 3, 0.75);
    EXPECT_LT(own_cost_of(result, "[kernel]", "off-cpu"), seconds / 4);
}

class Stacks : public testing::Test {
  protected:
    void SetUp() override {
        if (!may_count()) {
            GTEST_SKIP() << "perf_event is not available";
        }
    }

    Result record(const std::string& command, const std::string& options = "--profile stack") {
        const Finished finished = sandbox.shell("pmubench run -r 1 --warmup 0 -o r.json " + options + " -- " + command);
        EXPECT_EQ(finished.status, 0) << finished.err;
        return read_result(sandbox.path("r.json"));
    }

    // The runtime writes its number to the file `pids`, so that its maps can be removed.
    Result record_runtime(const std::string& command, const std::string& options = "--profile stack") {
        Result result = record("sh -c 'echo $$ >> pids; exec " + command + "'", options);
        sandbox.shell("for pid in $(cat pids); do rm -f /tmp/perf-$pid.map; done");
        return result;
    }

    const std::string program = workload_path("call_paths");
    Sandbox sandbox;
};

TEST_F(Stacks, ShareOutOneHelperAmongItsCallers) {
    const Result result = record(program + " split 1500000000");
    const RecordedStacks stacks(result, "cpu-time");
    expect_the_split(stacks, 0.06);
    EXPECT_NEAR(stacks.cost({";leaf;"}) - stacks.cost({";leaf;[kernel];"}), own_cost_of(result, "leaf", "cpu-time"),
                1e-6);
    EXPECT_EQ(profile_note(result, "stacks-cut-short"), "");
    const Json report = sandbox.pmubench({"report", "--format", "json", "r.json"}).json();
    EXPECT_NEAR(report.row("cpu-time", "", {{"function", "thirty"}})["inclusive"].number(), stacks.cost({";thirty;"}),
                1e-6);
}

// Both tools sample the same execution, so that the load of the machine strikes them alike.
TEST_F(Stacks, AgreeWithPerfWithinThreePoints) {
    if (sandbox.shell("perf record -q -N -B --call-graph dwarf -o data true").status != 0) {
        GTEST_SKIP() << "perf does not work here";
    }
    const RecordedStacks ours(
        record("perf record -q -N -B -F 1999 --call-graph dwarf,2048 -o data " + program + " split 1500000000"),
        "cpu-time");
    std::istringstream frames(sandbox.shell("perf script -i data --no-inline -F ip,sym").out);
    std::map<std::string, double> theirs;
    for (std::string word; frames >> word;) {
        ++theirs[word];
    }
    if (theirs["sixty"] == 0) {
        GTEST_SKIP() << "this perf cannot unwind";
    }
    for (const std::string caller : {"sixty", "thirty", "ten"}) {
        EXPECT_NEAR(ours.cost({';' + caller + ';'}) / ours.cost({";leaf;"}), theirs[caller] / theirs["leaf"], 0.03);
    }
}

TEST_F(Stacks, GoThroughThreadsChildrenSignalsStubsAndPlugins) {
    expect_every_kind_of_frame(
        RecordedStacks(record(program + " everywhere 100000000 " + workload_path("libplugin_a.so")), "cpu-time"));
}

TEST_F(Stacks, OfEveryPageFaultAreKept) {
    const RecordedStacks stacks(record(program + " touch 300", "--profile stack --profile-events page-faults:u"),
                                "page-faults:u");
    if (may_count_cpus()) { // an ordinary user's buffer may be too small for them all
        EXPECT_NEAR(stacks.cost({";main;touch;"}), 300, 5) << stacks.text();
    }
    EXPECT_EQ(stacks.cost({"[cut short]", ";touch;"}), 0);
    EXPECT_LT(stacks.share({"[cut short]"}), 0.04) << stacks.text(); // those of the dynamic loader are whole too
}

TEST_F(Stacks, OfAStrippedProgramAreWhole) {
    ASSERT_EQ(sandbox.run({"strip", "-o", "bare", program}).status, 0);
    const RecordedStacks stacks(record("./bare split 300000000"), "cpu-time");
    EXPECT_GT(stacks.share({";[bare];__libc_start_main;", ";[bare];"}), 0.8) << stacks.text();
    EXPECT_GT(stacks.share({";[bare];qsort", ";[bare];"}), 0.02) << stacks.text();
}

TEST_F(Stacks, ThatAreTooDeepAreMarkedAndCounted) {
    const Result result = record(program + " deep 200000000", "--profile stack --profile-runs 3");
    EXPECT_GT(result.series.at(0).profile.stacks.columns.at(0).sample_weight, 1.2 / 3989); // later runs sample less
    EXPECT_GT(RecordedStacks(result, "cpu-time").share({";[cut short];recur;leaf;"}), 0.7);
    EXPECT_TRUE(contains(profile_note(result, "stacks-cut-short"), "% of the stacks were cut short"));
    EXPECT_TRUE(contains(profile_note(result, "stacks-cut-short"), "deeper than"));
}

TEST_F(Stacks, AConvoyIsBlamedOnTheCallerOfItsLock) {
    if (!may_count_kernel()) {
        GTEST_SKIP() << "needs to sample the kernel";
    }
    expect_the_convoy(record(program + " convoy 300", "--profile function --profile-events off-cpu"), 0.3);
    const Result result = record(program + " convoy 300", "--profile stack --profile-events cpu-clock,off-cpu");
    expect_the_convoy(result, 0.3);
    EXPECT_NEAR(RecordedStacks(result, "off-cpu").cost({";join_the_queue;queue_up;", "pthread_mutex_lock;"}),
                own_cost_of(result, "queue_up", "off-cpu"), 0.01);
}

TEST(Waits, SayWhatPrivilegeTheyNeedBeforeAnythingRuns) {
    FakeKernel kernel;
    kernel.paranoid = 2;
    const Host host{.kernel = &kernel};
    EXPECT_EQ(error_of([&] { plan_sampling({ProfileDetail::stack}, host); }), "no error");
    EXPECT_TRUE(contains(error_of([&] {
                             plan_sampling({ProfileDetail::function, {"off-cpu"}}, host);
                         }),
                         "needs root, CAP_PERFMON, or kernel.perf_event_paranoid at 1 or less"));
}

TEST_F(Stacks, NameTheFunctionsOfNode) {
    if (!is_installed("node")) {
        GTEST_SKIP() << "node is not installed";
    }
    sandbox.write("app.js", "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
                            "function outer() { return fib(36) + 1; }\n"
                            "outer();\n");
    const Result named = record_runtime("node --perf-basic-prof --interpreted-frames-native-stack app.js");
    const RecordedStacks stacks(named, "cpu-time");
    EXPECT_GT(stacks.share({";fib (app.js);"}), 0.3) << stacks.text();
    EXPECT_GT(stacks.cost({"node::Start", ";outer (app.js);", ";fib (app.js);"}),
              0.9 * stacks.cost({";fib (app.js);"}));
    EXPECT_GT(own_cost_of(named, "fib (app.js)", "cpu-time"), 0.3 * stacks.cost());
    EXPECT_EQ(profile_note(named, "anonymous-code"), "");

    EXPECT_TRUE(contains(profile_note(record("node app.js", "--profile function"), "anonymous-code"),
                         "run node with --perf-basic-prof"));
}

TEST_F(Stacks, NameTheFunctionsOfPython) {
    if (sandbox.shell("python3 -c 'import sys; sys.exit(not hasattr(sys, \"activate_stack_trampoline\"))'").status !=
        0) {
        GTEST_SKIP() << "needs Python 3.12";
    }
    sandbox.write("app.py", "def inner():\n    for i in range(5000000): pass\ndef outer():\n    inner()\nouter()\n");
    const RecordedStacks stacks(record_runtime("python3 -X perf app.py"), "cpu-time");
    EXPECT_GT(stacks.share({";_start;", ";outer (app.py);", ";inner (app.py);"}), 0.2) << stacks.text();
}

TEST_F(Stacks, TheSizeOfValgrindIsNotComparedWithAProgram) {
    if (!is_installed("valgrind")) {
        GTEST_SKIP() << "valgrind is not installed";
    }
    const std::string native = program + " split 30000000";
    const Json report = sandbox
                            .pmubench({"ab", "-r", "2", "--profile-runs", "1", "--warmup", "0", "--profile", "stack",
                                       "--format", "json", native, "valgrind -q --tool=none " + native})
                            .json();
    EXPECT_GT(report.row("wall-time")["ratio"].number(), 1);
    const bool is_in_doubt = report.count_notes("throttled-samples") + report.count_notes("lost-samples") > 0;
    for (const Json& row : report["rows"].elements()) {
        if (row["metric"].text() == "size") { // only of a function that both ran
            EXPECT_EQ(row["difference"].number(), 0);
            EXPECT_TRUE(row["verdict"].text() == "unchanged" || is_in_doubt) << row["verdict"].text();
            EXPECT_TRUE(row["labels"].has("function"));
        }
    }
}

class GuestStacks : public GuestTest {
  protected:
    Result record(const std::string& command, const std::string& options = "") const {
        const Finished finished = guest("pmubench run -r 1 --warmup 0 --profile stack -o r.json " + options + " -- " +
                                        command + " >&2 && cat r.json");
        EXPECT_EQ(finished.status, 0) << finished.err;
        return read_result_text(finished.out, "r.json");
    }
};

TEST_F(GuestStacks, ShareOutCyclesAmongCallers) {
    expect_the_split(RecordedStacks(record("call_paths split 100000000"), "cycles"), 0.03);
}

TEST_F(GuestStacks, GoThroughThreadsChildrenSignalsStubsAndPlugins) {
    expect_every_kind_of_frame(RecordedStacks(
        record("call_paths everywhere 10000000 $(dirname $(command -v call_paths))/libplugin_a.so"), "cycles"));
}

TEST_F(GuestStacks, AConvoyIsBlamedOnTheCallerOfItsLock) {
    expect_the_convoy(record("call_paths convoy 300", "--profile-events off-cpu"), 0.3);
}

} // namespace
} // namespace pmubench::test
