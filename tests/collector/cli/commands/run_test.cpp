#include "tests/collector/cli/run_support.h"

namespace pmubench::test {
namespace {

using RunCommand = RunTest;

TEST_F(RunCommand, EveryRunKeepsItsOwnCount) {
    sandbox.write("grow", "read n < size; echo $((n + 1000)) > size; exec " + workload_path("touch_pages") + " $n");
    sandbox.write("size", "1000\n");
    const Finished done = run("-r 5 --warmup 0 -e page-faults -o out.json -- sh grow");
    ASSERT_EQ(done.status, 0) << done.err;
    const Json report = done.json();
    EXPECT_EQ(faults(report)["n"].number(), 5);
    EXPECT_NEAR(faults(report)["mean"].number(), 3150, 150);
    EXPECT_NEAR(faults(report)["stddev"].number(), 1581, 15);
    const std::vector<double> values = saved("out.json").series.at(0).find("page-faults")->values();
    EXPECT_TRUE(std::is_sorted(values.begin(), values.end()));
}

TEST_F(RunCommand, CountsChildrenAndThreadsButNoHooks) {
    const std::string touch = workload_path("touch_pages");
    const std::string hook = quote_word(touch + " 9000");
    const Json children = run("-r 2 --setup " + hook + " --prepare " + hook + " -- sh -c " +
                              quote_word(touch + " 1000; " + touch + " 2000; true"))
                              .json();
    EXPECT_NEAR(faults(children)["mean"].number(), 3300, 300);
    const Json threads = run("-r 1 --warmup 0 -- " + workload_path("many_threads") + " 1000").json();
    EXPECT_GT(faults(threads)["mean"].number(), 1000);
}

TEST_F(RunCommand, FreshCountersKeepCountingThroughManyRuns) {
    const Json report = run("-r 250 -- " + workload_path("touch_pages") + " 100").json();
    EXPECT_EQ(faults(report)["n"].number(), 250);
    EXPECT_GT(faults(report)["min"].number(), 100);
    EXPECT_LT(faults(report)["max"].number(), 250);
}

TEST_F(RunCommand, AProgramThatGainsPrivilegeDoesNotReadZero) {
    // Its effective group differs from the real one, which is enough for the kernel to remove the counters.
    const Finished made = sandbox.shell("cp $(command -v id) gain && cp " + workload_path("touch_pages") +
                                        " touch && chgrp 54321 gain touch && chmod g+s gain touch && ./gain -g");
    if (made.out != "54321\n" || !may_count()) {
        GTEST_SKIP() << "needs root, perf_event and a file system that honours set-group-ID";
    }
    const Json report = run("-r 3 -- ./touch 5000").json();
    const bool stay = sandbox.shell("cat /proc/sys/fs/suid_dumpable").out == "1\n";
    EXPECT_EQ(report.count_notes("counters-detached"), stay ? 0U : 1U);
    if (stay) {
        EXPECT_GT(faults(report)["mean"].number(), 5000);
    } else {
        EXPECT_EQ(faults(report)["missing"].text(), "not-counted");
    }
}

TEST_F(RunCommand, TimesAreInSeconds) {
    const Json report = run("-r 1 --warmup 0 -- sleep 0.2").json();
    EXPECT_GE(report.row("wall-time")["mean"].number(), 0.2);
    EXPECT_LT(report.row("cpu-time")["mean"].number(), 0.1);
    EXPECT_GE(report.row("context-switches")["mean"].number(), 1);
}

TEST_F(RunCommand, MemoryIsTheCommandsOwn) {
    sandbox.write("shrink", count_executions() + "[ $n = 2 ] || exec " + workload_path("touch_pages") + " 50000");
    const Json report = run("-r 2 --warmup 0 -- sh shrink").json();
    EXPECT_GT(report.row("max-rss")["max"].number(), 200e6);
    EXPECT_LT(report.row("max-rss")["min"].number(), is_sanitized ? 180e6 : 8e6); // ASan swells the spawner
}

TEST_F(RunCommand, HooksComeInOrder) {
    const Finished done = run("-r 2 --setup 'printf s >> log' --prepare 'printf p >> log' --cleanup 'printf c >> log' "
                              "-- sh -c 'printf R >> log'");
    EXPECT_EQ(done.status, 0);
    EXPECT_EQ(sandbox.read("log"), "spRpRpRc");
}

TEST_F(RunCommand, TenRunsAndOneWarmUpByDefault) {
    EXPECT_EQ(run("-- sh -c 'echo >> log'").json().row("wall-time")["n"].number(), 10);
    EXPECT_EQ(sandbox.read("log").size(), 11U);
}

TEST_F(RunCommand, TheBudgetLeavesThreeRunsAndYieldsToAnExplicitCount) {
    const Json report = run("--max-time 0.000001 -- true").json();
    EXPECT_EQ(report.row("wall-time")["n"].number(), 3);
    EXPECT_TRUE(contains(report.note("time-budget"), "3 of 10"));
    EXPECT_EQ(run("--max-time 0.000001 -r 5 -- true").json().row("wall-time")["n"].number(), 5);
}

TEST_F(RunCommand, EveryRunReadsTheWholeInput) {
    sandbox.write("in", "abc\n");
    run("-r 3 --warmup 0 --input in -- sh -c 'cat >> log'");
    EXPECT_EQ(sandbox.read("log"), "abc\nabc\nabc\n");
    sandbox.shell("echo secret | pmubench run -r 1 -- sh -c 'cat >> unfed'");
    EXPECT_EQ(sandbox.read("unfed"), "");
}

TEST_F(RunCommand, OutputIsShownOnlyOnRequest) {
    const std::string command = " -r 1 --name n -- sh -c 'echo marco; echo polo >&2'";
    const Finished hidden = run(command);
    EXPECT_FALSE(contains(hidden.out + hidden.err, "marco\n"));
    EXPECT_EQ(hidden.err, "");
    const Finished shown = run("--show-output" + command);
    EXPECT_TRUE(shown.out.starts_with("marco\nmarco\n"));
    EXPECT_EQ(shown.err, "polo\npolo\n");
}

TEST_F(RunCommand, PinsAndFixesAddresses) {
    const std::string cpu = std::to_string(CpuSet::of_this_thread().numbers().back());
    run("-r 1 --cpu " + cpu + " -- sh -c 'grep Cpus_allowed_list /proc/self/status > cpus'");
    EXPECT_EQ(sandbox.read("cpus"), "Cpus_allowed_list:\t" + cpu + "\n");
    if (sandbox.shell("setarch -R true").status == 0) {
        run("-r 3 --no-aslr -- sh -c 'grep stack /proc/self/maps >> maps'");
        EXPECT_EQ(sandbox.shell("sort -u maps | wc -l").out, "1\n");
    }
}

TEST_F(RunCommand, TheCommandInheritsNothingOfOurs) {
    sandbox.write("state", "exec > $1; ls /proc/$$/fd; ulimit -Sn; grep '^Sig[BI]' /proc/self/status; echo $LC_ALL");
    sandbox.shell("ulimit -Sn 200; export LC_ALL=fr_FR.UTF-8; sh state alone; pmubench run -r 2 -- sh state measured");
    EXPECT_TRUE(contains(sandbox.read("measured"), "200\n"));
    EXPECT_EQ(sandbox.read("measured"), sandbox.read("alone"));
}

TEST_F(RunCommand, SavesTheIdentity) {
    run("-r 1 --name sort --label size=a=1 --commit abc --machine big -o out.json -- echo 'a b' --runs");
    const Result result = saved("out.json");
    EXPECT_EQ(result.series.at(0).key, (SeriesKey{"sort", {{"size", "a=1"}}}));
    EXPECT_EQ(value_of(result.series.at(0).details, "command"), "echo 'a b' --runs");
    EXPECT_EQ(result.context.commit, "abc");
    EXPECT_EQ(result.context.machine, "big");
    EXPECT_EQ(result.context.kernel + "\n", sandbox.shell("uname -r").out);
}

TEST_F(RunCommand, GatesAgainstABaseline) {
    const std::string touch = " -r 5 --gate page-faults -- " + workload_path("touch_pages");
    ASSERT_EQ(run("-o base.json" + touch + " 1000").status, 0);
    const Finished worse = run("--baseline base.json -o new.json" + touch + " 2000");
    EXPECT_EQ(worse.status, 1);
    EXPECT_NEAR(faults(worse.json())["difference"].number(), 1000, 10);
    EXPECT_TRUE(sandbox.exists("new.json"));
    EXPECT_EQ(run("--baseline base.json" + touch + " 1000").status, 0);
}

TEST_F(RunCommand, BadUsageIsFoundBeforeAnythingRuns) {
    sandbox.shell("mkfifo pipe; echo '{' > broken.json");
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"-e page-fautls", "page-faults"},
        {"-o no/such/folder.json", "no/such"},
        {"--export no/such/folder.csv", "no/such"},
        {"--baseline broken.json", "broken.json"},
        {"--input absent", "absent"},
        {"--input pipe", "is a pipe"},
        {"--input .", "directory"},
        {"--cpu 8000", "no CPU 8000"},
        {"--cpu 3-1", "3-1"},
        {"--runs 0", "--runs"},
        {"--timeout -1", "--timeout"},
        {"--schedule often", "passes"},
        {"--gate wall-tmie", "wall-time"},
        {"--threshold qqqqq=3%", "user-time, wall-time\n"},
        {"--select cpu-tmie", "cpu-time"},
        {"--define x=1/nonsense", "nonsense"},
        {"stray", "stray"},
        {"-o -", "/dev/stdout"},
        {"-o r.json --export ./r.json", "would overwrite results"},
        {"--label function=f", "label of pmubench's own"},
        {"--parameter startup=1,2", "label of pmubench's own"},
        {"--simulate --profile function --profile-frequency 99", "takes no samples"},
    };
    for (const auto& [options, message] : cases) {
        const Finished done = run(options + " -- touch ran");
        EXPECT_EQ(done.status, 2) << options;
        EXPECT_TRUE(contains(done.err, message));
    }
    EXPECT_FALSE(sandbox.exists("ran"));
}

TEST_F(RunCommand, NeverTakesAnOptionFromTheCommand) {
    sandbox.write("data", "b\na\n");
    EXPECT_EQ(run("-r 1 sort -o sorted data").status, 2);
    EXPECT_EQ(run("-r 1 sort data -r 2").status, 2);
    EXPECT_FALSE(sandbox.exists("sorted"));
    EXPECT_EQ(run("-r 1 sort data").status, 0);
}

TEST_F(RunCommand, RegionsAreNotComparedWithWholeRuns) {
    run("-r 1 -o whole.json -- true");
    run("-r 1 --regions -o regions.json -- true");
    const Finished live = run("--regions --baseline whole.json -- touch ran");
    EXPECT_EQ(live.status, 2);
    EXPECT_TRUE(contains(live.err, "only the candidate is measured with --regions"));
    EXPECT_FALSE(sandbox.exists("ran"));
    EXPECT_TRUE(contains(sandbox.pmubench({"compare", "regions.json", "whole.json"}).err, "only the baseline"));
}

TEST_F(RunCommand, AMissingCommandIsNamed) {
    EXPECT_TRUE(contains(run("").err, "needs a command"));
    EXPECT_TRUE(contains(run("-- 'sleep 1'").err, "give its words separately"));
    const Finished done = run("-- no-such-program");
    EXPECT_EQ(done.status, 2);
    EXPECT_TRUE(contains(done.err, "'no-such-program' not found"));
    EXPECT_EQ(run("-r 1 --setup 'cp /bin/sh built' -- ./built -c :").status, 0);
}

TEST_F(RunCommand, FailedRunsAreNamedAndLeftOut) {
    for (const auto& [ending, cause] : {std::pair{"exit 43", "run 2 exited with status 43"},
                                        std::pair{"ulimit -c 0; kill -SEGV $$", "run 2 was killed by SIGSEGV"}}) {
        sandbox.shell("rm -f executions");
        sandbox.write("flaky", count_executions() + "echo chatter $n >&2; [ $n != 2 ] || { " + ending + "; }");
        const Finished done = run("-r 4 --warmup 0 -o out.json -- sh flaky");
        EXPECT_EQ(done.status, 3);
        EXPECT_EQ(done.json().row("wall-time")["n"].number(), 3);
        EXPECT_TRUE(contains(done.json().note("run-failed"), cause));
        const Series series = saved("out.json").series.at(0);
        EXPECT_EQ(series.failures.at(0).output, "chatter 2");
        EXPECT_EQ((*series.find("wall-time"))[1].missing, Missing::failed);
    }
}

TEST_F(RunCommand, ACommandThatAlwaysFailsIsGivenUp) {
    const Finished done = run("-r 1000 --warmup 0 -- sh -c 'echo >> log; exit 1'");
    EXPECT_EQ(done.status, 3);
    EXPECT_EQ(sandbox.read("log").size(), 3U);
    EXPECT_EQ(done.json().row("wall-time")["missing"].text(), "failed");
}

TEST_F(RunCommand, FailuresCanBeIgnored) {
    const Finished done = run("-r 5 --ignore-failure -- false");
    EXPECT_EQ(done.status, 0);
    EXPECT_EQ(done.json().row("wall-time")["n"].number(), 5);
    EXPECT_TRUE(contains(done.json().note("failure-ignored"), "status 1"));
}

TEST_F(RunCommand, AFailedHookIsAFailure) {
    for (const std::string hook : {"setup", "prepare", "cleanup"}) {
        const Finished done = run("-r 2 --" + hook + " 'echo why >&2; exit 7' -- true");
        EXPECT_EQ(done.status, 3) << hook;
        EXPECT_TRUE(contains(done.json().note("run-failed"), "the " + hook + " command exited with status 7"));
        EXPECT_EQ(done.json().row("wall-time")["missing"].is_null(), hook == "cleanup");
    }
}

} // namespace
} // namespace pmubench::test
