#include "tests/support/support.h"

namespace pmubench::test {

TEST(Hooks, KnowTheRunAndTheVariantWhichTheCommandDoesNot) {
    const Sandbox box;
    const std::string say = " $PMUBENCH_VARIANT $PMUBENCH_RUN >> log";
    box.pmubench({"ab", "-r", "2", "--shell", "--variant", "a", "--variant", "b", "--setup", "echo setup" + say,
                  "--prepare", "echo prepare" + say, "--cleanup", "echo cleanup" + say, "echo command" + say, "true"});
    EXPECT_EQ(box.shell("LC_ALL=C sort log").out,
              "cleanup a 0\ncommand\ncommand\ncommand\nprepare a 0\nprepare a 1\nprepare a 2\n"
              "prepare b 0\nprepare b 1\nprepare b 2\nsetup a 0\n");
}

} // namespace pmubench::test
