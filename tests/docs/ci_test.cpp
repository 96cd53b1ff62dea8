#include "tests/support/repository.h"

namespace pmubench::test {
namespace {

// The origin has a request, "work", that is slower than where it left main; main has since become slower still.
class CiGate : public RepositoryTest {
  protected:
    void SetUp() override {
        RepositoryTest::SetUp();
        if (IsSkipped() || box.shell("/usr/bin/python3 -c 'import yaml'").status != 0) {
            GTEST_SKIP() << "needs git, cc, make and python3-yaml";
        }
    }

    // In a clone of one commit, as the services make it.
    Finished in_clone_of(const std::string& branch, const std::string& script) const {
        return shell("SOURCES='" + source_path("") + "' BRANCH=" + branch + R"sh(
            base=$(git rev-parse main) head=$(git rev-parse work) fork=$(git merge-base main work)
            cd ..; rm -rf clone summary; git clone -q --depth 1 -b $BRANCH "file://$BOX/repo" clone; cd clone
            mkdir -p ../bin; ln -sf "$SOURCES/scripts/ci/gate" ../bin/pmubench-gate
            export PATH="$BOX/bin:$PATH" RUNNER_TEMP="$BOX" GITHUB_STEP_SUMMARY="$BOX/summary"
            quick='-r 3 --warmup 0 --gate page-faults --threshold "40%"'
            steps() { service=$1; shift; /usr/bin/python3 "$SOURCES/tests/docs/ci_steps.py" $service "$SOURCES/scripts/ci" "$@"; }
            github() { steps github github.event.pull_request.base.sha=$base github.event.pull_request.head.sha=$head \
                inputs.build=make inputs.command=./app "inputs.options=$quick" "$@"; }
        )sh" + script);
    }
    void make_request() const {
        succeed("pages 800; commit slower; git checkout -q main; pages 3000; commit slowest;"
                "git checkout -q -b merged; git merge -q -X theirs -m merge work");
    }
};

TEST_F(CiGate, TheActionJudgesAMergeByItsBaseAndABranchByWhereItLeft) {
    make_request();
    const Finished merged = in_clone_of("merged", "github");
    EXPECT_EQ(merged.status, 0) << merged.err << merged.out;
    EXPECT_TRUE(contains(box.read("summary"), "improved"));
    EXPECT_TRUE(box.exists("clone/.git/shallow"));

    const Finished branch = in_clone_of("work", "github");
    EXPECT_EQ(branch.status, 1) << branch.err << branch.out;
    EXPECT_TRUE(contains(branch.out, "output exit-code: 1"));
    EXPECT_TRUE(contains(box.read("summary"), "regressed"));
    EXPECT_EQ(in_clone_of("work", "github inputs.against=origin/main").status, 0);
    EXPECT_EQ(in_clone_of("work", "github inputs.against=HEAD~1").status, 1);
}

TEST_F(CiGate, InputsStayTextAndAnErrorIsPublishedToo) {
    for (const char* input : {"against", "suite", "options", "command"}) {
        const Finished done =
            in_clone_of("work", "github inputs." + std::string(input) + "='$(touch $BOX/ran);`touch ran`'");
        EXPECT_GE(done.status, 2) << input;
        EXPECT_TRUE(contains(box.read("summary"), done.status == 2 ? "could not compare" : "Verdict: failed")) << input;
        EXPECT_FALSE(box.exists("ran") || box.exists("clone/ran")) << input;
    }
    EXPECT_EQ(in_clone_of("work", "steps github inputs.command=true").status, 2);
    EXPECT_TRUE(contains(box.read("summary"), "There is no baseline"));
}

TEST_F(CiGate, TheGitLabJobPublishesAFailedGate) {
    make_request();
    const std::string job = " GATE_BUILD=make GATE_COMMAND=./app GATE_OPTIONS=\"$quick\"; steps gitlab";
    const Finished done = in_clone_of("work", "export CI_MERGE_REQUEST_DIFF_BASE_SHA=$fork" + job);
    EXPECT_EQ(done.status, 1) << done.err << done.out;
    EXPECT_TRUE(contains(done.out, "published pmubench-reports/summary.md"));
    EXPECT_TRUE(contains(done.out, "published pmubench-reports/junit.xml"));
    EXPECT_TRUE(contains(box.read("clone/pmubench-reports/summary.md"), "regressed"));
    const std::string merged = "export CI_MERGE_REQUEST_DIFF_BASE_SHA=$fork CI_MERGE_REQUEST_TARGET_BRANCH_SHA=$base";
    EXPECT_EQ(in_clone_of("merged", merged + job).status, 0);
}

TEST_F(CiGate, ActionlintAcceptsTheWorkflowsAndTheActionsSteps) {
    if (!is_installed("actionlint")) {
        GTEST_SKIP() << "needs actionlint";
    }
    const Finished done = in_clone_of("work", R"sh(set -e
        mkdir -p .github/workflows third_party/pmubench/scripts; cp -r "$SOURCES/scripts/ci" third_party/pmubench/scripts
        cp "$SOURCES"/docs/examples/github-*.yml .github/workflows; steps workflow > .github/workflows/action.yml
        echo 'self-hosted-runner: {labels: [lab]}' > .github/actionlint.yaml
        actionlint
        sed -i 's/ suite:/ suit:/' .github/workflows/github-pull-request.yml; actionlint | grep -q 'input "suit"')sh");
    EXPECT_EQ(done.status, 0) << done.out << done.err;
}

} // namespace
} // namespace pmubench::test
