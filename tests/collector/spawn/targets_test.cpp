// Counting on the real kernel what the spawner did not start.
#include "collector/spawn/hook_spawner.h"
#include "collector/system/shell_words.h"
#include "tests/support/support.h"

#include <limits>

namespace pmubench::test {
namespace {

class OtherTargets : public testing::Test {
  protected:
    static constexpr perf_event_attr user_faults{
        .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS, .exclude_kernel = 1};

    void SetUp() override {
        if (!may_count()) {
            GTEST_SKIP() << "perf_event is refused here";
        }
        sandbox.shell("mkfifo request answer");
    }

    // For each request it touches that many pages, in a child.
    pid_t start_server() {
        servers.run(
            {.process = script("(while read n < request; do " + touch + " $n; echo > answer; done) & echo $! > pid")});
        return std::stoi(sandbox.read("pid"));
    }

    Process script(const std::string& text) const {
        return {.command = shell_command(text), .directory = sandbox.path()};
    }
    Launch counting(const std::string& text, const std::vector<std::vector<Target>>& others) const {
        Launch launch{.process = script(text), .plans = {{{{user_faults}}}}};
        for (const std::vector<Target>& targets : others) {
            launch.other_plan.push_back({.members = {user_faults}, .targets = targets});
        }
        return launch;
    }
    static std::string ask(int pages) { return "echo " + std::to_string(pages) + " > request; read x < answer; "; }
    static double faults(const std::vector<Count>& counts, std::size_t index = 0) {
        return static_cast<double>(counts.at(index).value);
    }

    const std::string touch = workload_path("touch_pages");
    const int cpu = CpuSet::of_this_thread().numbers().back();
    Sandbox sandbox;
    HookSpawner servers;
};

TEST_F(OtherTargets, ASecondProcessIsCountedApartInEachExecution) {
    const pid_t server = start_server();
    Launch launch = counting(ask(5000) + touch + " 1000", {{{.task = server}}, {{.task = server, .inherit = false}}});
    launch.executions = 3;
    const std::vector<Execution> executions = Spawner().run(launch);
    ASSERT_EQ(executions.size(), 3U);
    for (const Execution& execution : executions) {
        EXPECT_NEAR(faults(execution.counts), 1150, 150);
        EXPECT_NEAR(faults(execution.other_counts, 0), 5150, 150);
        EXPECT_LT(faults(execution.other_counts, 1), 100) << "without its child";
    }
}

TEST_F(OtherTargets, TheTargetsOfAGroupAddUpAndOneThatHasEndedAddsNothing) {
    const Target server{.task = start_server()}, ended{.task = std::numeric_limits<pid_t>::max()};
    const Execution execution = Spawner().run(counting(ask(5000), {{server, ended, server}, {ended}})).front();
    EXPECT_NEAR(faults(execution.other_counts, 0), 10300, 300);
    EXPECT_EQ(execution.other_counts.at(1).enabled_ns, 0U);
}

TEST_F(OtherTargets, RegionsApplyToThemToo) {
    Launch launch = counting("mark() { echo $1 > control; read x < ack; }; " + ask(5000) + "mark enable; " + ask(1000) +
                                 "mark disable; " + ask(5000),
                             {{{.task = start_server()}}});
    sandbox.shell("mkfifo control ack");
    launch.regions = {sandbox.path("control"), sandbox.path("ack")};
    EXPECT_NEAR(faults(Spawner().run(launch).front().other_counts), 1150, 150);
}

// Whatever else runs on the CPU adds to its count, so that has no upper bound.
TEST_F(OtherTargets, ACpuCountsWhoeverRunsOnIt) {
    if (!may_count_cpus()) {
        GTEST_SKIP() << "counting a CPU needs CAP_PERFMON";
    }
    const pid_t server = start_server();
    ASSERT_EQ(sandbox.run({"taskset", "-pc", std::to_string(cpu), std::to_string(server)}).status, 0);
    const Execution execution =
        Spawner().run(counting(ask(20000), {{{.task = -1, .cpu = cpu}}, {{.task = server, .cpu = cpu}}})).front();
    EXPECT_LT(faults(execution.counts), 300);
    EXPECT_NEAR(faults(execution.other_counts, 1), 20150, 150);
    EXPECT_GE(faults(execution.other_counts, 0), 20000);
}

TEST_F(OtherTargets, TheRootCgroupHoldsEveryTask) {
    const std::string folder = sandbox.shell("awk '$3 == \"cgroup2\" { printf \"%s\", $2; exit }' /proc/mounts").out;
    if (folder.empty() || !may_count_cpus() ||
        sandbox.shell("grep -q '^perf_event\\s*0\\s' /proc/cgroups").status != 0) {
        GTEST_SKIP() << "needs CAP_PERFMON, and the perf_event controller in cgroup v2";
    }
    Launch launch = counting(touch + " 20000", {{{.cpu = cpu, .cgroup = folder}}});
    launch.cpus = CpuSet::parse(std::to_string(cpu));
    EXPECT_GE(faults(Spawner().run(launch).front().other_counts), 20000);
}

TEST_F(OtherTargets, OneThatDoesNotOpenKeepsTheCommandFromStarting) {
    const Ending ending =
        Spawner().run(counting(": > ran", {{{.cpu = cpu, .cgroup = sandbox.path("absent")}}})).front().ending;
    EXPECT_EQ(ending.step, Ending::Step::open_counters);
    EXPECT_EQ(ending.number, ENOENT);
    EXPECT_FALSE(sandbox.exists("ran"));
}

} // namespace
} // namespace pmubench::test
