#include "analysis/io/read.h"
#include "tests/support/support.h"
#include "tests/support/this_machine.h"

#include <fmt/core.h>

#include <algorithm>

// The gates here are on page faults, which no load on the machine disturbs.
namespace pmubench::test {
namespace {

class AbCommand : public testing::Test {
  protected:
    static std::string touching(int pages) { return fmt::format("{} {}", workload_path("touch_pages"), pages); }

    Finished ab(std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(),
                         {"ab", "--format", "json", "--gate", "page-faults", "--select", "page-faults"});
        return box.pmubench(std::move(arguments));
    }
    static const Json& faults(const Json& report, std::size_t index = 0) { return report["rows"].at(index); }

    Sandbox box;
};

TEST_F(AbCommand, StopsAtTheFirstLookOnAClearChangeAndSavesItsVerdicts) {
    const Finished done = ab({"-o", "ab.json", "--threshold", "10%", touching(200), touching(600)});
    EXPECT_EQ(done.status, 1) << done.err;
    EXPECT_TRUE(contains(done.err, "runs of each command"));
    const Json live = done.json();
    EXPECT_EQ(faults(live)["n"].number(), 10);
    EXPECT_NEAR(faults(live)["difference"].number(), 400, 10);
    EXPECT_EQ(faults(live)["labels"]["variant"].text(), touching(600));

    const Finished again = box.pmubench({"compare", "ab.json", "--format", "json", "--select", "page-faults"});
    EXPECT_EQ(again.status, 1);
    EXPECT_EQ(again.out, done.out);
}

TEST_F(AbCommand, TellsSeveralCandidatesApart) {
    const Finished done =
        ab({"-r", "5", "--variant", "old", "--variant", "same", touching(500), touching(500), touching(100)});
    EXPECT_EQ(done.status, 0) << done.out;
    const Json report = done.json();
    EXPECT_EQ(faults(report, 0)["labels"]["variant"].text(), "same");
    EXPECT_EQ(faults(report, 0)["verdict"].text(), "unchanged");
    EXPECT_EQ(faults(report, 1)["verdict"].text(), "improved");
}

TEST_F(AbCommand, OrdersEachPairByTheSeedAndRunsHooksOnce) {
    const auto order = [&](const std::string& seed) {
        const Finished done =
            ab({"--shell", "--seed", seed, "-r", "16", "--warmup", "0", "-o", "ab.json", "--setup", "printf '<' > log",
                "--cleanup", "printf '>' >> log", "printf a >> log", "printf b >> log"});
        EXPECT_EQ(done.status, 0) << done.err;
        return box.read("log");
    };
    const std::string other = order("2");
    const std::string first = order("1");
    EXPECT_EQ(order("1"), first);
    EXPECT_NE(other, first);
    ASSERT_EQ(first.size(), 34U);
    const Result saved = read_result(box.path("ab.json"));
    for (std::size_t pair = 0; pair < 16; ++pair) {
        const std::string both = first.substr(1 + 2 * pair, 2);
        EXPECT_TRUE(both == "ab" || both == "ba") << first;
        EXPECT_EQ(first.at(1 + saved.series.at(0).order.at(pair)), 'a');
    }
}

TEST_F(AbCommand, DoesNotBlameTheCandidateForAMachineThatSlowsDown) {
    box.write("drifting.sh", fmt::format("read n < count; echo $((n + 1)) > count; exec {} $((1000 + 5 * n))\n",
                                         workload_path("touch_pages")));
    box.write("count", "0\n");
    const Finished done = ab({"sh drifting.sh", "sh drifting.sh"});
    EXPECT_EQ(done.status, 0) << done.out;
}

TEST_F(AbCommand, CallsAFailingCandidateARegressionAndAFailingBaselineAFailure) {
    const Finished broken = box.pmubench({"ab", "--format", "json", "true", "sh -c 'echo oops >&2; exit 43'"});
    EXPECT_EQ(broken.status, 1);
    EXPECT_EQ(broken.json().row("exec-status")["verdict"].text(), "regressed");
    EXPECT_TRUE(contains(broken.json().note("run-failed"), "oops"));
    EXPECT_EQ(box.pmubench({"ab", "false", "true"}).status, 3);
    EXPECT_EQ(box.pmubench({"ab", "--bisect", "false", "true"}).status, 125);
    EXPECT_EQ(box.pmubench({"ab", "--bisect", "true", "./not-built"}).status, 125);
    EXPECT_EQ(box.pmubench({"ab", "--config", "absent.toml", "--bisect", "true", "true"}).status, 125);
}

TEST_F(AbCommand, TheSavedSeedRepeatsTheOrder) {
    for (int trial = 0; trial < 3; ++trial) {
        ab({"-r", "8", "-o", "first.json", "true", "true"});
        const Result first = read_result(box.path("first.json"));
        ab({"-r", "8", "-o", "again.json", "--seed", first.design.settings.at("seed"), "true", "true"});
        EXPECT_EQ(read_result(box.path("again.json")).series.at(0).order, first.series.at(0).order);
    }
}

TEST_F(AbCommand, TriesTheCandidateUnlessTheSetUpFailed) {
    const Finished mended = box.pmubench({"ab", "--format", "json", "--setup", "true", "false", "true"});
    EXPECT_EQ(mended.json().row("exec-status")["candidate"].text(), "pass");
    EXPECT_EQ(box.pmubench({"ab", "--setup", "false", "true", "touch ran"}).status, 3);
    EXPECT_FALSE(box.exists("ran"));
}

TEST_F(AbCommand, GivesEachCommandItsOwnHooks) {
    const Finished done = box.shell("pmubench ab -r 1 --warmup 0 --shell --format json --setup 'echo s1 > a' "
                                    "--setup 'echo s2 > b' --prepare 'echo p1 >> a' --prepare 'echo p2 >> b' "
                                    "--cleanup 'echo c1 >> a' --cleanup 'echo c2 >> b' 'echo 1 >> a' 'echo 2 >> b'");
    EXPECT_EQ(box.read("a") + box.read("b"), "s1\np1\n1\nc1\ns2\np2\n2\nc2\n");
    EXPECT_EQ(done.json().count_notes("value-dropped"), 0U);

    box.write("s.toml",
              "[[variant]]\nname = 'x'\n[[variant]]\nname = 'y'\n[[benchmark]]\nname = 'b'\ncommand = 'true'");
    EXPECT_EQ(box.shell("pmubench ab --suite s.toml --dry-run --prepare one --prepare two | grep prepare").out,
              "  prepare    one\n  prepare    two\n");
}

TEST_F(AbCommand, SaysWhenAValueIsDropped) {
    const Finished done =
        box.shell("pmubench ab --format json -r 2 -r 1 --prepare false --prepare false --prepare true "
                  "--label a=1 --label b=1 --label a=2 --threshold 1% --threshold max-rss=5% "
                  "--include t --include r --warmup 0 --warmup 0 true true");
    EXPECT_EQ(done.json().row("exec-status")["candidate"].text(), "pass");
    EXPECT_EQ(done.json().count_notes("value-dropped"), 1U);
    EXPECT_TRUE(done.err.starts_with("pmubench: warning: --runs: '2' is dropped, since the later '1' replaces it\n"
                                     "pmubench: warning: --label: 'a=1' is dropped, since the later 'a=2' replaces it\n"
                                     "Expect"))
        << done.err;

    box.write("s.toml", "[defaults]\nruns = [2, 1]\n[[benchmark]]\nname = 'b'\ncommand = 'true'");
    EXPECT_EQ(box.shell("pmubench run --suite s.toml --format json").json().count_notes("value-dropped"), 1U);
}

TEST_F(AbCommand, ProfilesTheCandidatesThatPass) {
    if (!may_count()) {
        GTEST_SKIP() << "nothing can be sampled here";
    }
    const std::string spin = workload_path("spin") + " 20000000";
    ab({"-r", "1", "--profile", "function", "-o", "ab.json", spin, "false", spin});
    EXPECT_TRUE(std::ranges::any_of(read_result(box.path("ab.json")).series,
                                    [](const Series& series) { return !series.profile.functions.empty(); }));
}

TEST_F(AbCommand, KeepsToItsBudgetButMakesThreePairs) {
    const Json report = ab({"--max-time", "0.001", touching(200), touching(600)}).json();
    EXPECT_EQ(faults(report)["n"].number(), 3);
    EXPECT_EQ(report["verdict"].text(), "regressed");
    EXPECT_EQ(report.count_notes("time-budget"), 1U);
}

TEST_F(AbCommand, SavesTheFinishedRunsWhenInterrupted) {
    box.write("stop.sh", "echo >> runs; [ $(wc -l < runs) -lt 5 ] || { kill -INT $(cat pid); sleep 100; }\n");
    const Finished done = box.shell("echo $$ > pid; exec pmubench ab -r 50 -o ab.json true 'sh stop.sh'");
    EXPECT_EQ(done.status, 130) << done.err;
    EXPECT_EQ(read_result(box.path("ab.json")).series.at(1).find("wall-time")->size(), 3U);
}

TEST_F(AbCommand, RefusesBadUsageBeforeMeasuring) {
    const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
        {{"touch ran"}, "two or more commands"},
        {{"touch ran", " "}, "empty"},
        {{"touch ran", "no-such-program"}, "no-such-program"},
        {{"--wrap", "env", "touch ran"}, "after --"},
        {{"--wrap", "", "--", "touch", "ran"}, "is empty"},
        {{"--startup", "true", "touch ran", "true"}, "needs --wrap"},
        {{"--gate", "wall-tim", "touch ran", "true"}, "did you mean 'wall-time'"},
        {{"--max-overhead", "fast", "touch ran", "true"}, "such as 20x"},
        {{"-o", "no/folder.json", "touch ran", "true"}, "no/folder.json"}};
    for (const auto& bad : cases) {
        const Finished done = ab(bad.first);
        EXPECT_EQ(done.status, 2) << bad.second;
        EXPECT_TRUE(contains(done.err, bad.second));
    }
    EXPECT_FALSE(box.exists("ran"));
}

TEST_F(AbCommand, NotesShellSyntaxWithoutAShell) {
    EXPECT_EQ(ab({"-r", "1", "true", "true | cat"}).json().count_notes("shell-syntax"), 1U);
}

TEST_F(AbCommand, GivesAWrappersOverheadNetOfStartUp) {
    // A tool with a start-up of 1000 pages that does all the work three times.
    box.write("tool.sh", fmt::format("{}; \"$@\"; \"$@\"; exec \"$@\"\n", touching(1000)));
    const auto wrapped = [&](std::vector<std::string> arguments) {
        arguments.insert(arguments.end(), {"-r", "4", "--wrap", "sh tool.sh", "--startup", touching(0), "--",
                                           workload_path("touch_pages"), "500"});
        return arguments;
    };
    const Finished free = box.pmubench(wrapped({"ab", "--format", "json", "--select", "page-faults"}));
    EXPECT_EQ(free.status, 0) << free.err;
    EXPECT_GT(faults(free.json())["ratio"].number(), 4);
    EXPECT_NEAR(faults(free.json())["net_ratio"].number(), 3, 0.1);
    EXPECT_EQ(ab(wrapped({"--max-overhead", "3x", "-o", "tool.json"})).status, 1);
    EXPECT_EQ(box.pmubench({"compare", "tool.json"}).status, 1);
    EXPECT_EQ(box.pmubench({"compare", "tool.json", "--max-overhead", "20x"}).status, 0);
    EXPECT_EQ(box.pmubench({"compare", "tool.json", "tool.json", "--gate", "page-faults"}).status, 0);
}

TEST_F(AbCommand, CountsTheOverheadPresetForDetails) {
    const auto has_preset = [&](const std::string& option) {
        box.pmubench({"ab", "-r", "1", "-o", "tool.json", option, "--wrap", "env", "--", "true"});
        return read_result(box.path("tool.json")).metrics.contains("branches-per-instruction");
    };
    EXPECT_TRUE(has_preset("--details"));
    EXPECT_FALSE(has_preset("--quiet"));
}

TEST_F(AbCommand, LetsGitBisectFindTheSlowCommit) {
    if (!is_installed("git")) {
        GTEST_SKIP() << "git is not installed";
    }
    const Finished done = box.shell(fmt::format(R"(set -e
        export HOME=$PWD GIT_CONFIG_NOSYSTEM=1
        git init -q . && git config user.name Test && git config user.email test@example.org
        for step in 1:200 2:200 3:200 4:unbuilt 5:200 6:600 7:600 8:600; do
            pages=${{step#*:}}
            printf '#!/bin/sh\n# %s\nexec {0} %s\n' "$step" "$pages" > app && chmod +x app
            [ -e old ] || cp app old
            if [ "$pages" = unbuilt ]; then rm app; fi
            git add -A app && git commit -qm "step $step"
        done
        git bisect start HEAD HEAD~7 >&2
        git bisect run pmubench ab --bisect -r 5 --gate page-faults ./old ./app >&2
        git log -1 --format=%s refs/bisect/bad)",
                                                workload_path("touch_pages")));
    EXPECT_EQ(done.out, "step 6:600\n") << done.err;
}

} // namespace
} // namespace pmubench::test
