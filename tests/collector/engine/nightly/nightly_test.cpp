#include "tests/support/repository.h"

namespace pmubench::test {
namespace {

// The suite has "app", and "same", which no commit changes. The first night has been run.
class Nightly : public RepositoryTest {
  protected:
    void SetUp() override {
        RepositoryTest::SetUp();
        if (IsSkipped()) {
            return;
        }
        box.write("repo/suite.toml", R"(
            [defaults]
            runs = 3
            warmup = 0
            gate = "page-faults"
            threshold = "40%"
            layouts = 1
            [[benchmark]]
            name = "app"
            build = "make -s"
            command = "./app"
            [[benchmark]]
            name = "same"
            command = "true"
            setup = "test ! -e $BOX/hook || . $BOX/hook")");
        box.write("night",
                  "exec pmubench nightly --db ../lab.db --suite suite.toml --machine lab -q --format json \"$@\"");
        succeed("commit suite");
        first = commit_of("HEAD");
        ASSERT_EQ(night().status, 0);
    }
    Finished night(const std::string& options = "") const { return shell("sh ../night " + options); }
    Finished history(const std::string& words) const { return shell("pmubench history " + words + " --db ../lab.db"); }
    std::size_t stored() const { return history("list --format json").json()["rows"].size(); }
    static std::string verdict_of(const Finished& done, const std::string& benchmark = "app") {
        return done.json().row("page-faults", benchmark)["verdict"].text();
    }

    std::string first;
};

TEST_F(Nightly, NamesTheCulpritOnceAndKeepsItUntilItIsAccepted) {
    succeed("commit a; pages 2000; commit 'Use <more> memory'; commit b");
    const Finished found = night("--site ../site -o ../tonight.json");
    ASSERT_EQ(found.status, 1) << found.err << found.out;
    const Json report = found.json();
    ASSERT_EQ(report["culprits"].size(), 1U);
    EXPECT_EQ(report["culprits"].at(0)["commit"].text(), commit_of("HEAD~"));
    EXPECT_EQ(report["culprits"].at(0)["subject"].text(), "Use <more> memory");
    EXPECT_EQ(report["baseline_commit"].text(), first);
    EXPECT_NEAR(report.row("page-faults", "app")["difference"].number(), 1800, 20);
    EXPECT_EQ(verdict_of(found, "same"), "unchanged");
    EXPECT_TRUE(contains(box.read("site/index.html"), "Use &lt;more&gt; memory"));
    EXPECT_EQ(shell("pmubench report ../tonight.json --format json").json().row("page-faults", "app")["n"].number(), 3);

    const std::size_t built = builds();
    const Finished again = night("--bisect-time 0");
    EXPECT_EQ(builds(), built);
    for (const Finished& done : {again, history("check --format json")}) {
        EXPECT_EQ(done.status, 1);
        EXPECT_EQ(done.json()["culprits"].size(), 1U);
        EXPECT_EQ(done.json().count_notes("bisect-unfinished"), 0U);
    }

    history("pin --include app --reason 'it needs them'");
    EXPECT_EQ(history("check").status, 0);
    EXPECT_TRUE(contains(night("--dry-run").out, "reference: " + commit_of("HEAD") + ", for app\n"));
    succeed("commit c");
    const Finished accepted = night();
    EXPECT_EQ(accepted.status, 0) << accepted.out;
    EXPECT_LT(accepted.json().row("page-faults", "app")["ratio"].number(), 1.1);
    EXPECT_EQ(accepted.json()["culprits"].size(), 0U);
}

TEST_F(Nightly, SaysNothingOfTheObviousOrOfOneBuildTime) {
    EXPECT_EQ(history("check --format json").json().count_notes("same-program"), 0U);
    succeed("echo 'PAUSE := $(shell sleep 1)' >> Makefile; commit 'Build slowly'");
    const Json report = night().json();
    EXPECT_GT(report.row("compile-time", "app")["candidate"].number(), 1);
    EXPECT_EQ(report.row("compile-time", "app")["verdict"].text(), "inconclusive");
    EXPECT_FALSE(contains(history("check").out, "compile-time"));
}

TEST_F(Nightly, FindsTheCommitThatSlowedAService) {
    const std::string server = workload_path("page_server");
    box.write("repo/suite.toml", R"(
        [defaults]
        runs = 3
        warmup = 0
        gate = "db.page-faults"
        threshold = "40%"
        layouts = 1
        [[benchmark]]
        name = "ask"
        command = [')" + server + R"(', 'ask', 'socket']
        [[benchmark.service]]
        name = "db"
        command = 'rm -f socket; exec ")" +
                                     server + R"(" serve socket $(cat touched) 0')");
    succeed("rm ../lab.db; echo 200 > touched; commit service");
    ASSERT_EQ(night().status, 0);
    succeed("commit before; echo 900 > touched; commit hungry; commit after");
    const Finished found = night();
    ASSERT_EQ(found.status, 1) << found.err << found.out;
    const Json report = found.json();
    EXPECT_NEAR(report.row("db.page-faults", "ask")["difference"].number(), 700, 20);
    ASSERT_EQ(report["culprits"].size(), 1U);
    EXPECT_EQ(report["culprits"].at(0)["subject"].text(), "hungry");
    EXPECT_EQ(report["culprits"].at(0)["metric"].text(), "db.page-faults");
}

TEST_F(Nightly, FindsTheCommitThatSlowedACaseOfAHarness) {
    box.write("repo/suite.toml", "[defaults]\nruns = 5\nwarmup = 0\nlayouts = 1\n"
                                 "[[benchmark]]\nname = 'h'\nharness = 'output'\ncommand = 'cat report'");
    const std::string report_of =
        "report() { printf 'test %s ... bench: %s ns/iter (+/- 0)\\n' a 50 b $1 > report; }; ";
    succeed(report_of + "rm ../lab.db; report 100; commit harness");
    ASSERT_EQ(night().status, 0);
    succeed(report_of + "commit before; report 130; commit slow; commit after");
    const Finished found = night();
    ASSERT_EQ(found.status, 1) << found.err << found.out;
    const Json report = found.json();
    ASSERT_EQ(report["culprits"].size(), 1U) << found.out;
    EXPECT_EQ(report["culprits"].at(0)["subject"].text(), "slow");
    EXPECT_EQ(report["culprits"].at(0)["benchmark"].text(), "h/b");
    EXPECT_NEAR(report["culprits"].at(0)["ratio"].number(), 1.3, 1e-9);
}

TEST_F(Nightly, ASearchGoesOnNextNightAndAGainIsKept) {
    succeed("pages 20; commit gain");
    EXPECT_EQ(verdict_of(night()), "improved");
    succeed("pages 200; commit loss; commit after");
    const Finished cut_short = night("--bisect-time 0");
    EXPECT_EQ(cut_short.status, 1);
    EXPECT_EQ(cut_short.json().count_notes("bisect-unfinished"), 1U);
    succeed("commit later");
    const Json next = night().json();
    ASSERT_EQ(next["culprits"].size(), 1U);
    EXPECT_EQ(next["culprits"].at(0)["subject"].text(), "loss");
    succeed("pages 20; commit fix");
    EXPECT_EQ(night().status, 0);
}

TEST_F(Nightly, ANewMachineTakesOverTheReferencesAndABrokenBuildHasACulprit) {
    succeed("echo broken >> app.c; commit 'Break it'; commit after");
    const Finished broken = night("--machine other");
    EXPECT_EQ(broken.status, 1) << broken.out << broken.err;
    ASSERT_EQ(broken.json()["culprits"].size(), 1U);
    EXPECT_EQ(broken.json()["culprits"].at(0)["subject"].text(), "Break it");

    succeed("git checkout " + first + " app.c; commit Mend; pages 2000; commit Slow");
    const Json slower = night("--machine other").json();
    ASSERT_EQ(slower["culprits"].size(), 1U);
    EXPECT_EQ(slower["culprits"].at(0)["subject"].text(), "Slow");
}

TEST_F(Nightly, FallsBackOnTheNightsBeforeAndSaysSo) {
    succeed("sed -i 's/make -s/make -s new/' suite.toml; echo 'new: app' >> Makefile; pages 2000; commit both");
    const Finished unbuilt = night();
    EXPECT_TRUE(contains(unbuilt.json().note("reference-unusable"), first.substr(0, 10)));
    EXPECT_EQ(verdict_of(unbuilt), "regressed");
    history("pin --include app");
    succeed("commit next; pages 9000");
    const Json paired = night().json();
    EXPECT_EQ(paired.count_notes("reference-unusable"), 0U);
    EXPECT_EQ(paired.count_notes("uncommitted-ignored"), 1U);
    EXPECT_EQ(paired["verdict"].text(), "passed");

    succeed("rm -rf .git");
    const Finished outside = night();
    EXPECT_EQ(outside.json().count_notes("no-repository"), 1U);
    EXPECT_EQ(verdict_of(outside), "inconclusive"); // one night alone, though far out
    EXPECT_EQ(stored(), 4U);
}

// The hook of "same" stops the night after "app" has been measured.
TEST_F(Nightly, RefusesASecondNightAndGoesOnAfterAKill) {
    box.write("hook", "touch $BOX/waiting; while [ -e $BOX/hook ]; do sleep 0.05; done");
    const Finished done = shell(R"sh(
        pages 2000; commit more
        sh ../night & first=$!
        until [ -e ../waiting ]; do sleep 0.05; done
        sh ../night; echo $?; sh ../night --machine other; echo $?
        kill -9 $first; wait $first; rm ../hook)sh");
    EXPECT_EQ(done.out, "2\n2\n");
    EXPECT_TRUE(contains(done.err, "another night is still running"));
    EXPECT_EQ(stored(), 1U);
    const Finished resumed = night();
    EXPECT_EQ(resumed.status, 1) << resumed.err;
    EXPECT_EQ(resumed.json().count_notes("resumed"), 1U);
    EXPECT_EQ(resumed.json()["culprits"].size(), 1U);
    EXPECT_EQ(stored(), 2U);
    EXPECT_EQ(box.shell("ls lab.db.night").out, "lock\n");
}

TEST_F(Nightly, ABenchmarkThatIsRenamedKeepsItsReference) {
    succeed("sed -i 's/name = \"app\"/name = \"pages\"/' suite.toml; pages 2000; commit renamed");
    const Finished lost = night();
    EXPECT_EQ(lost.status, 4);
    EXPECT_EQ(verdict_of(lost), "removed");
    EXPECT_EQ(history("rename app pages").status, 0);
    const Finished found = night("--bisect-time 0");
    EXPECT_EQ(found.status, 1);
    EXPECT_EQ(found.json()["baseline_commit"].text(), first);
}

class SlurmNightly : public Nightly {};

TEST_F(SlurmNightly, MeasuresEachReferenceAndEachStepOnANode) {
    succeed("commit a");
    night();
    history("pin --include same");
    box.write("hook", "echo $SLURMD_NODENAME >> $BOX/nodes");
    const Finished done =
        shell("pages 2000; commit more; commit b; " + source_path("scripts/with-slurm") + " sh ../night --slurm");
    if (const char* required = std::getenv("PMUBENCH_TEST_SLURM"); done.status == 77 && required == nullptr) {
        GTEST_SKIP() << done.err;
    }
    ASSERT_EQ(done.status, 1) << done.err << done.out;
    EXPECT_EQ(verdict_of(done, "same"), "unchanged");
    ASSERT_EQ(done.json()["culprits"].size(), 1U) << done.out;
    EXPECT_EQ(done.json()["culprits"].at(0)["subject"].text(), "more");
    EXPECT_TRUE(box.read("nodes").starts_with("node"));
    EXPECT_EQ(succeed("git status --porcelain"), "");
}

} // namespace
} // namespace pmubench::test
