#include "analysis/io/bisect_state.h"
#include "tests/support/json_fields.h"
#include "tests/support/repository.h"

#include <algorithm>

namespace pmubench::test {
namespace {

using Subjects = std::vector<std::string>;

// Benchmarks a and b print the sum of the files a.* and b.*, which is 100 at the tag `good`.
class Bisect : public RepositoryTest {
  protected:
    void SetUp() override {
        RepositoryTest::SetUp();
        if (IsSkipped()) {
            return;
        }
        box.write("repo/cost", R"sh(
            echo "$1" >> "$BOX/runs"
            [ ! -e crash ] || exit 7
            if [ -e "$BOX/signal" ] && [ "$(wc -l < "$BOX/runs")" = "$(cat "$BOX/when")" ]; then
                kill "-$(cat "$BOX/signal")" "$(cat "$BOX/pid")"; sleep 5
            fi
            sum=0; for file in "$1".*; do read -r part < "$file"; sum=$((sum + part)); done
            echo "cost $sum; rate $((100000 / sum)); extra $((sum - 100))")sh");
        std::string suite;
        for (const std::string name : {"a", "b"}) {
            suite += "[[benchmark]]\nname = '" + name + "'\ncommand = 'sh cost " + name + "'\n" +
                     "build = 'echo >> $BOX/builds; test ! -e broken'\n";
            for (const std::string metric : {"cost", "rate", "extra"}) {
                suite += "[[benchmark.extract]]\nmetric = '" + metric + "'\npattern = '" + metric + " (\\d+)'\n" +
                         "better = '" + (metric == "rate" ? "higher" : "lower") + "'\n";
            }
        }
        box.write("repo/suite.toml", suite);
        succeed("echo 100 > a.base; echo 100 > b.base; commit good; git tag good");
    }

    // `add a 10 NAME` commits a cost, and `idle N` as many commits that change no figure.
    void make_history(const std::string& script) const {
        succeed(R"sh(
            add() { echo "$2" > "$1.$3"; commit "$3"; }
            idle() { for _ in $(seq "$1"); do echo >> "log-$(git branch --show-current)"; commit idle; done; }
        )sh" + script);
    }
    static std::string command(const std::string& options) {
        return "pmubench bisect good HEAD --suite suite.toml -r 2 --warmup 0 " + options;
    }
    Finished bisect(const std::string& options = "--gate cost") const {
        return shell(command("--format json " + options));
    }
    // The signal comes in the middle of that run, counting all runs so far.
    Finished bisect_until(const std::string& signal, int run) const {
        box.write("signal", signal);
        box.write("when", std::to_string(run));
        return shell("sh -c 'echo $$ > ../pid; exec " + command("--gate cost --format json") + "'");
    }
    std::size_t runs_of(char benchmark) const { return std::ranges::count(box.read("runs"), benchmark); }

    static Subjects culprits_of(const Finished& done) {
        EXPECT_EQ(done.status, 1) << done.err << done.out;
        const Json report = done.json();
        Subjects subjects;
        for (const Json& culprit : report["culprits"].elements()) {
            subjects.push_back(culprit["subject"].text());
        }
        return subjects;
    }
};

TEST_F(Bisect, NamesTheCommitAndLeavesTheRepositoryAlone) {
    make_history("idle 4; add a 25 slow; git tag slow; idle 3; echo 900 > a.base; echo 1 > untracked");
    const std::string listing = "find . -printf '%p %s %T@ %C@\\n' | sort";
    const std::string before = succeed(listing);
    const Finished done = bisect("--gate cost --gate rate -o ../range.json");
    ASSERT_EQ(culprits_of(done), Subjects{"slow"});
    const Json report = done.json();
    const Json& culprit = report["culprits"].at(0);
    EXPECT_EQ(culprit["commit"].text(), commit_of("slow"));
    EXPECT_EQ(culprit["baseline_commit"].text(), commit_of("slow^"));
    EXPECT_EQ(culprit["candidates"].size(), 1U);
    EXPECT_EQ(culprit["benchmark"].text(), "a");
    EXPECT_DOUBLE_EQ(culprit["ratio"].number(), 1.25);
    EXPECT_EQ(builds(), 5U);
    EXPECT_EQ(runs_of('b'), 4U); // only in the first comparison
    EXPECT_EQ(runs_of('a'), 4U * 7);
    EXPECT_TRUE(contains(done.err, "[8 left]"));
    EXPECT_EQ(succeed(listing), before);
    EXPECT_EQ(box.pmubench({"compare", "range.json"}).status, 1);

    // The finished search, reported again without a run.
    for (const std::string format : {"text", "markdown", "html", "latex", "csv", "junit"}) {
        const Finished again = shell(command("--gate cost --gate rate --resume --details --format " + format));
        EXPECT_EQ(again.status, 1) << again.err;
        EXPECT_TRUE(contains(again.out, commit_of("slow").substr(0, 7)));
        EXPECT_TRUE(contains(again.out, format == "csv"     ? ",regressed,true,"
                                        : format == "junit" ? "failures=\"1\""
                                                            : "+25"));
    }
    EXPECT_EQ(runs_of('a'), 4U * 7);
}

TEST_F(Bisect, KeepsTheNamesOfItsFields) {
    make_history("add a 25 slow");
    const std::set<std::string> fields = json_fields(bisect().out);
    for (const std::string name : {"commit", "subject", "author", "baseline_commit", "candidates", "benchmark",
                                   "labels", "metric", "ratio", "low", "high", "remark", "functions", "paths"}) {
        EXPECT_TRUE(fields.contains("culprits[]." + name)) << name;
    }
    for (const std::string name : {"commit", "subject", "baseline_commit", "purpose", "benchmark", "labels", "metric",
                                   "unit", "difference", "ratio", "low", "high", "threshold", "verdict", "remark"}) {
        EXPECT_TRUE(fields.contains("rows[]." + name)) << name;
    }
}

TEST_F(Bisect, PassesWithTwoBuildsWhenBadIsNoWorse) {
    make_history("idle 2; add a 1 slight; add b -50 faster");
    const Finished done = bisect();
    EXPECT_EQ(done.status, 0) << done.err;
    EXPECT_EQ(done.json()["culprits"].size(), 0U);
    EXPECT_EQ(builds(), 2U);
}

TEST_F(Bisect, FindsEachSlowdownOfEachBenchmarkOldestFirst) {
    make_history("add a 5 small; add b 30 other; idle 1; add a 60 large");
    EXPECT_EQ(culprits_of(bisect()), (Subjects{"small", "other", "large"}));
}

TEST_F(Bisect, FollowsAMetricThatFallsOrThatRisesFromZero) {
    make_history("idle 1; add a 25 slow; idle 1");
    EXPECT_EQ(culprits_of(bisect("--gate rate")), Subjects{"slow"});
    EXPECT_EQ(culprits_of(bisect("--gate extra")), Subjects{"slow"});
}

TEST_F(Bisect, StepsOverCommitsThatDoNotBuildOrRun) {
    make_history("touch crash; commit crashes; rm crash; idle 1; touch broken; add a 25 hidden; git tag hidden;"
                 "rm broken; commit mended; idle 1");
    const Finished done = bisect();
    ASSERT_EQ(culprits_of(done), Subjects{"mended"});
    const Json candidates = done.json()["culprits"].at(0)["candidates"];
    ASSERT_EQ(candidates.size(), 2U);
    EXPECT_EQ(candidates.at(0).text(), commit_of("hidden"));
    EXPECT_TRUE(contains(done.err, "skipped"));
}

TEST_F(Bisect, NamesTheCommitThatMadeABenchmarkFail) {
    make_history("idle 1; touch crash; commit crashes; idle 2");
    const Finished done = bisect("--gate cost --include a");
    ASSERT_EQ(culprits_of(done), Subjects{"crashes"});
    EXPECT_EQ(done.json()["culprits"].at(0)["metric"].text(), "exec-status");
}

TEST_F(Bisect, CannotTellWhenGoodDoesNotBuild) {
    make_history("touch broken; commit broken; git tag -f good; rm broken; add a 25 slow");
    const Finished done = bisect();
    EXPECT_EQ(done.status, 4) << done.err << done.out;
    EXPECT_GE(done.json().count_notes("good-commit-fails"), 1U);
}

TEST_F(Bisect, FollowsAMergeIntoABranchThatBeganBeforeGood) {
    make_history("git checkout -q -b side; idle 1; add a 25 branched; idle 1; git checkout -q work; add a -10 faster;"
                 "git tag -f good; idle 1; git merge -q --no-edit side; idle 1");
    EXPECT_EQ(culprits_of(bisect()), Subjects{"branched"});
}

TEST_F(Bisect, TellsACreep) {
    make_history("for i in 1 2 3 4 5 6; do add a 1 $i; done");
    const Finished done = bisect("--gate cost --allow-inconclusive");
    EXPECT_EQ(done.status, 4) << done.err;
    const Json report = done.json();
    EXPECT_EQ(report["culprits"].size(), 0U);
    ASSERT_EQ(report["creeps"].size(), 1U);
    EXPECT_DOUBLE_EQ(report["creeps"].at(0)["ratio"].number(), 1.06);
    EXPECT_EQ(report.count_notes("creep"), 1U);
}

TEST_F(Bisect, GoesOnAfterAnInterruptOrAKill) {
    make_history("idle 1; add b 25 slow; idle 2");
    EXPECT_EQ(bisect_until("KILL", 6).status, 137); // in the first comparison, after benchmark a
    const Finished interrupted = bisect_until("TERM", 6 + 4 + 4 + 1);
    EXPECT_EQ(interrupted.status, 130);
    EXPECT_FALSE(interrupted.json()["finished"].boolean());
    EXPECT_EQ(interrupted.json().count_notes("bisect-unfinished"), 1U);
    const Finished done = bisect();
    EXPECT_EQ(culprits_of(done), Subjects{"slow"});
    EXPECT_TRUE(contains(done.err, "Resuming"));
    EXPECT_EQ(runs_of('a'), 4U);
    EXPECT_EQ(runs_of('b'), 4U * 6 + 2 + 1);

    EXPECT_EQ(bisect_until("KILL", 4 + 27 + 6).status, 137); // a finished search starts anew
    EXPECT_EQ(culprits_of(bisect("--gate cost --restart")), Subjects{"slow"});
    EXPECT_EQ(runs_of('a'), 4U * 3);
}

TEST_F(Bisect, RefusesWhatItCannotDo) {
    make_history("idle 1");
    for (const auto& [arguments, reason] :
         std::vector<std::pair<std::string, std::string>>{{"good", "two revisions"},
                                                          {"good good", "the same commit"},
                                                          {"HEAD good", "older commit first"},
                                                          {"good nowhere", "nowhere"},
                                                          {"good HEAD --shard 1/2", "--shard"},
                                                          {"good HEAD --resume --restart", "either"},
                                                          {"good HEAD --gate cots", "cost"}}) {
        const Finished done = shell("pmubench bisect --suite suite.toml " + arguments);
        EXPECT_EQ(done.status, 2) << arguments;
        EXPECT_TRUE(contains(done.err, reason));
    }
    EXPECT_EQ(builds(), 0U);
}

TEST_F(Bisect, ExplainsACulpritByItsProfile) {
    box.write("repo/app.c", R"(
        #include "pages.h"
        static volatile char memory[PAGES + 200][4096];
        void steady(void) { for (int i = 0; i < 200; ++i) memory[i][0] = 1; }
        void growing(void) { for (int i = 0; i < PAGES; ++i) memory[200 + i][0] = 1; }
        int main(void) { steady(); growing(); })");
    make_history("commit functions; git tag -f good; pages 2000; commit slow; idle 1");
    const Finished done = shell("pmubench bisect good HEAD -r 3 --gate page-faults --threshold 40% --format json "
                                "--profile stack --profile-events page-faults --build make -- ./app");
    ASSERT_EQ(culprits_of(done), Subjects{"slow"});
    const Json largest = done.json()["culprits"].at(0)["functions"].at(0);
    EXPECT_EQ(largest["frames"].at(0).text(), "growing");
    EXPECT_GT(largest["difference"].number(), 900);
    const Json frames = done.json()["culprits"].at(0)["paths"].at(0)["frames"];
    ASSERT_GE(frames.size(), 2U);
    EXPECT_EQ(frames.at(frames.size() - 2).text(), "main");
    EXPECT_EQ(frames.at(frames.size() - 1).text(), "growing");
}

TEST_F(Bisect, FollowsOneCaseOfAHarness) {
    box.write("repo/cases.cpp", R"(
        #include <benchmark/benchmark.h>
        #include <fstream>
        void slept(benchmark::State& state) {
            double seconds = 0;
            std::ifstream(std::to_string(state.range(0)) + ".time") >> seconds;
            for (auto _ : state) state.SetIterationTime(seconds);
            std::ofstream(std::getenv("BOX") + std::string("/runs"), std::ios::app) << state.range(0);
        }
        BENCHMARK(slept)->Arg(1)->Arg(2)->UseManualTime()->Iterations(1);
        BENCHMARK_MAIN();)");
    make_history("c++ cases.cpp -o ../cases -lbenchmark; echo 1 | tee 1.time > 2.time; commit cases; git tag -f good;"
                 "idle 1; echo 2 > 2.time; commit slow; idle 1");
    const Finished done = shell("pmubench bisect good HEAD -r 2 --warmup 0 --gate wall-time --format json "
                                "--harness google-benchmark -- $BOX/cases");
    ASSERT_EQ(culprits_of(done), Subjects{"slow"});
    EXPECT_TRUE(done.json()["culprits"].at(0)["benchmark"].text().starts_with("slept/2"));
    EXPECT_DOUBLE_EQ(done.json()["culprits"].at(0)["ratio"].number(), 2);
    EXPECT_GT(runs_of('2'), 4 * runs_of('1'));
}

TEST_F(Bisect, FollowsSimulatedInstructions) {
    if (!is_installed("valgrind")) {
        GTEST_SKIP() << "needs valgrind";
    }
    make_history("pages 9000; commit slow; idle 1");
    EXPECT_EQ(culprits_of(shell("pmubench bisect good HEAD --simulate --format json --build make -- ./app")),
              Subjects{"slow"});
}

TEST_F(Bisect, RunsEachComparisonAsASlurmJob) {
    make_history("add b 25 slow; idle 1");
    const Finished done =
        shell("'" + source_path("scripts/with-slurm") + "' " + command("--gate cost --format json --slurm"));
    if (done.status == 77) {
        GTEST_SKIP() << done.err;
    }
    EXPECT_EQ(culprits_of(done), Subjects{"slow"});
    EXPECT_EQ(runs_of('a'), 4U);
    EXPECT_EQ(succeed("git status --porcelain --ignored"), "");
}

TEST(BisectStateText, ReadsBackAndRefusesWhatItDoesNotKnow) {
    BisectTrial trial{BisectTrial::Purpose::profile, "aa", "bb", {"so\"rt", {{"n", "1"}}}, "cost", "count"};
    trial.unusable = BisectTrial::Unusable::baseline;
    trial.verdict = Verdict::regressed;
    trial.difference = -3;
    trial.ratio = 1.0 / 3;
    trial.threshold = 0.02;
    trial.remark = "two\nlines";
    trial.profile = {{{{"f"}, "cpu-clock", "seconds", 1, 2, Verdict::improved}},
                     {{{"main", "f"}, "cpu-clock", "seconds", 3, 4, Verdict::unchanged}}};
    const BisectState state{"aa", "bb", Outcome::regressed, {note_on(trial.key, "creep", "slowly", "cost")}, {trial}};
    EXPECT_EQ(parse_bisect_state(bisect_state_text(state), "f"), state);
    EXPECT_TRUE(contains(error_of([] { parse_bisect_state("{\"version\": 2}", "f"); }), "later release"));
    EXPECT_TRUE(contains(error_of([] { parse_bisect_state("{\n\"trials\": [{\"verdict\": \"x\"}]}", "f"); }), "f:2"));
}

} // namespace
} // namespace pmubench::test
