#include "analysis/io/read.h"
#include "tests/support/support.h"

namespace pmubench::test {
namespace {

// Each test has a real cluster of two nodes to itself.
class SlurmCluster : public testing::Test {
  protected:
    // False, with the test skipped or failed, where there can be no cluster.
    bool run_beside_cluster(const std::string& script) {
        const std::string helpers = R"sh(
            eventually() { for try in $(seq 3000); do "$@" && return; sleep 0.1; done; exit 99; }
            await() { eventually test -e "$1"; }
            first_completed() { [ "$(squeue -h -t COMPLETED -o %K)" = 1 ]; }
            night() { exec pmubench run --suite s.toml -r 1 --warmup 0 -o r.json --slurm "$@"; }
        )sh";
        done = box.run({source_path("scripts/with-slurm"), "sh", "-c", helpers + script});
        if (done.status == 77) {
            give_up();
        }
        return done.status != 77;
    }

    void give_up() const {
        const char* required = std::getenv("PMUBENCH_TEST_SLURM");
        ASSERT_FALSE(required != nullptr && std::string(required) == "1") << done.err;
        GTEST_SKIP() << done.err;
    }

    // "slow" waits until the file "go" exists.
    void write_quick_and_slow() const {
        box.write("s.toml", R"(
            [[benchmark]]
            name = "quick"
            command = ["sh", "-c", "echo quick >> log"]
            [[benchmark]]
            name = "slow"
            command = ["sh", "-c", "touch started; until [ -e go ]; do sleep 0.1; done; echo slow >> log"])");
    }

    State state_in(const std::string& file, std::size_t series) const {
        return (*read_result(box.path(file)).series.at(series).find("exec-status"))[0].state();
    }

    Sandbox box;
    Finished done;
};

TEST_F(SlurmCluster, RunsBothSidesOfEachBenchmarkOnOneNode) {
    std::string suite = "[[variant]]\nname = 'old'\n[[variant]]\nname = 'new'\n";
    for (const std::string name : {"a", "b", "c"}) {
        suite +=
            "[[benchmark]]\nname = '" + name + "'\ncommand = ['sh', '-c', 'echo $SLURMD_NODENAME >> " + name + "']\n";
    }
    box.write("s.toml", suite);
    const std::string odd = "100%j it's $HOME";
    if (!run_beside_cluster(R"sh(
            mkdir "100%j it's \$HOME" && cd 100* || exit
            pmubench ab --suite ../s.toml --slurm --sbatch-arg=--partition=none; echo $?
            SQUEUE_PARTITION=other pmubench ab --suite ../s.toml --slurm --slurm-tasks 2 --sbatch-arg --partition=lab \
                -r 2 --gate max-rss --threshold 500% --label "k=';\$(touch x)" -o r.json > /dev/null; echo $?
            scontrol show job | grep -c OverSubscribe=NO; ls)sh")) {
        return;
    }
    EXPECT_EQ(done.out, "2\n0\n2\nr.json\n") << done.err;
    EXPECT_TRUE(contains(done.err, "Invalid partition name"));
    const Result result = read_result(box.path(odd + "/r.json"));
    ASSERT_EQ(result.series.size(), 6U);
    EXPECT_EQ(result.design.kind, Design::Kind::paired);
    for (const Series& series : result.series) {
        EXPECT_EQ(box.shell("uniq " + series.key.benchmark).out, series.details.at("node") + '\n');
        EXPECT_EQ(series.key.labels.at("k"), "';$(touch x)");
    }
}

TEST_F(SlurmCluster, ResumeSubmitsOnlyTheCancelledTask) {
    write_quick_and_slow();
    if (!run_beside_cluster(R"sh(
            night > first & await started; scancel 1_2; wait $!; echo $?
            cp r.json first.json; touch go
            (night --resume > /dev/null); echo $?)sh")) {
        return;
    }
    EXPECT_EQ(done.out, "3\n0\n") << done.err;
    EXPECT_TRUE(contains(box.read("first"), "Slurm task 1_2 ended as CANCELLED"));
    EXPECT_EQ(state_in("first.json", 0), State::pass);
    EXPECT_EQ(state_in("first.json", 1), State::fail);
    EXPECT_EQ(state_in("r.json", 1), State::pass);
    EXPECT_EQ(box.read("log"), "quick\nslow\n");
    EXPECT_FALSE(box.exists("r.json.slurm"));
    EXPECT_TRUE(contains(box.read("first.json"), "not-measured"));
    EXPECT_FALSE(contains(box.read("r.json"), "not-measured"));
}

TEST_F(SlurmCluster, TheUsersArgumentsWinOverOurs) {
    write_quick_and_slow();
    if (!run_beside_cluster(R"sh(
            touch go
            (night --sbatch-arg=--oversubscribe --sbatch-arg=-J --sbatch-arg='my|job' --sbatch-arg=--array=%1 \
                   --sbatch-arg=--output=own-%a --sbatch-arg=--nodelist=node1,node2 > /dev/null); echo $?
            squeue -h -t all -o %j | cut -c1-7 | uniq; ls own-*
            scontrol show job | grep -o -m1 'ArrayTaskThrottle=[0-9]*')sh")) {
        return;
    }
    EXPECT_EQ(done.out, "0\nmy|job-\nown-1\nown-2\nArrayTaskThrottle=1\n") << done.err;
    EXPECT_EQ(box.read("log"), "quick\nslow\n");
}

TEST_F(SlurmCluster, AFailedTaskShowsItsLog) {
    write_quick_and_slow();
    if (!run_beside_cluster("night -e no-such-event --define 'twice=2*wall-time' --select twice")) {
        return;
    }
    EXPECT_EQ(done.status, 3) << done.err;
    EXPECT_TRUE(contains(done.out, "ended as FAILED"));
    EXPECT_TRUE(contains(done.out, "no-such-event"));
    EXPECT_EQ(state_in("r.json", 1), State::fail);
}

TEST_F(SlurmCluster, AnInterruptCancelsTheJobs) {
    write_quick_and_slow();
    if (!run_beside_cluster(R"sh(
            night > /dev/null & await started
            eventually first_completed
            kill -TERM $!; wait $!; echo $?; squeue -h -t PENDING,RUNNING)sh")) {
        return;
    }
    EXPECT_EQ(done.out, "130\n") << done.err;
    EXPECT_EQ(state_in("r.json", 0), State::pass);
    EXPECT_EQ(box.read("r.json").find("slurm-not-cancelled"), std::string::npos);
}

TEST_F(SlurmCluster, ResumeWaitsForTheJobOfAKilledRun) {
    write_quick_and_slow();
    if (!run_beside_cluster(R"sh(
            export SBATCH_WAIT=1
            night & await started; await r.json.slurm/job; kill -KILL $!; wait $!
            (night --timeout 9); echo $?
            touch go; (night --resume > /dev/null); echo $?; squeue -h -t all -o %F | uniq)sh")) {
        return;
    }
    EXPECT_EQ(done.out, "2\n0\n1\n") << done.err;
    EXPECT_TRUE(contains(done.err, "still in the queue"));
    EXPECT_EQ(box.read("log"), "quick\nslow\n");
}

TEST_F(SlurmCluster, ARefusedSubmissionLeavesNoJobAndSaysWhatToDo) {
    std::string suite;
    for (int i = 0; i < 1001; ++i) {
        suite += "[[benchmark]]\nname = 'b" + std::to_string(i) + "'\ncommand = 'true'\n";
    }
    box.write("s.toml", suite);
    if (!run_beside_cluster(R"sh(
            (night --slurm-tasks 1001); echo $?
            (night --slurm-tasks 2 --sbatch-arg=--quiet --sbatch-arg=--hold); echo $?
            squeue -h -t PENDING,RUNNING; ls)sh")) {
        return;
    }
    EXPECT_EQ(done.out, "2\n2\ns.toml\n") << done.err;
    EXPECT_TRUE(contains(done.err, "lower --slurm-tasks"));
}

TEST_F(SlurmCluster, ARequeuedTaskRepeatsOnlyWhatSlurmKilled) {
    write_quick_and_slow();
    box.write("s.toml", box.read("s.toml") + R"(
        [[benchmark]]
        name = "killed"
        command = ["sh", "-c", "[ -e again ] || kill $$"])");
    if (!run_beside_cluster(R"sh(
            night --slurm-tasks 2 --setup "$(printf ': # \r\n#PBS -q none')" > /dev/null &
            await started; eventually first_completed
            touch again; scontrol requeue 1_1
            sleep 3 # at least: a node refuses a job that comes back within the second
            scontrol update job=1_1 starttime=now
            eventually first_completed
            touch go; wait $!)sh")) {
        return;
    }
    EXPECT_EQ(done.status, 0) << done.err;
    EXPECT_EQ(box.read("log"), "quick\nslow\n");
    EXPECT_EQ(state_in("r.json", 2), State::pass);
}

TEST_F(SlurmCluster, NotesASuspensionAndWaitsForALateJournal) {
    write_quick_and_slow();
    // This squeue tells the script what pmubench has seen. It only claims the suspension, since a real one stops the
    // command apart from pmubench, which may or may not fail the run.
    box.write("squeue", "#!/bin/sh\nPATH=${PATH#*:} squeue \"$@\" | sed -f claim | tee -a seen\n");
    box.write("claim", "s/^2|RUNNING/2|SUSPENDED/");
    if (!run_beside_cluster(R"sh(
            chmod +x squeue; PATH=$PWD:$PATH night --format json & await started
            eventually grep -q "^2|SUSPENDED" seen
            mv r.json.slurm/2.journal hidden; touch go
            eventually grep -q quick r.json.journal # pmubench has looked once
            mv hidden r.json.slurm/2.journal; wait $!)sh")) {
        return;
    }
    EXPECT_EQ(done.status, 0) << done.out << done.err;
    EXPECT_EQ(done.json().count_notes("slurm-task-lost"), 0U);
    EXPECT_EQ(done.json().count_notes("slurm-suspended"), 1U);
}

} // namespace
} // namespace pmubench::test
