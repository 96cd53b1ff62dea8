#include "collector/spawn/run_process.h"

#include "analysis/report/document/width.h"
#include "collector/cli/commands/progress_bar.h"
#include "collector/measure/machine_context.h"
#include "collector/system/shell_words.h"
#include "tests/support/support.h"

#include <random>
#include <sstream>

namespace pmubench::test {
namespace {

using ShellWordList = std::vector<std::string>;

TEST(ShellWords, SplitsWithoutExpanding) {
    EXPECT_EQ(split_words(R"( a  'b c' "d \" \e" f\ g '' $HOME * h"i"'j' )"),
              (ShellWordList{"a", "b c", "d \" \\e", "f g", "", "$HOME", "*", "hij"}));
    EXPECT_EQ(split_words("a \\\n b\r\n"), (ShellWordList{"a", "b"}));
    EXPECT_TRUE(contains(error_of([] { split_words("echo 'open"); }), "never closed"));
}

TEST(ShellWords, QuotingSurvivesSplittingAndARealShell) {
    std::mt19937 random(3); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    const std::string alphabet = "ab '\"\\$`\n\t*?~#;&|<>(){}[]!=\xc3\xa9";
    ShellWordList words{"printf", "%s/"};
    std::string expected;
    for (int count = 0; count < 300; ++count) {
        std::string& word = words.emplace_back(random() % 6, ' ');
        for (char& c : word) {
            c = alphabet[random() % alphabet.size()];
        }
        expected += word + '/';
    }
    EXPECT_EQ(split_words(quote_words(words)), words);
    EXPECT_EQ(Sandbox().shell(quote_words(words)).out, expected);
    EXPECT_EQ(quote_words({"a=b", "c=d"}), "'a=b' c=d");
}

TEST(CpuLists, AreReadAsTasksetWritesThem) {
    EXPECT_EQ(CpuSet::parse("5,0-2, 4000").numbers(), (std::vector{0, 1, 2, 5, 4000}));
    for (const char* list : {"", "a", "1,", "-1", "2-1", "1-2-3", "8192", "1.5"}) {
        EXPECT_TRUE(contains(error_of([list] { CpuSet::parse(list); }), "not a list of CPUs")) << list;
    }
}

TEST(RunProcess, HasItsOwnDirectoryEnvironmentAndInput) {
    const Sandbox sandbox;
    sandbox.shell(
        "mkdir bin; printf '#!/bin/sh\\nread a; echo $a $HOME; echo err >&2; exit 5' > bin/own; chmod +x bin/*");
    const ProcessResult result = run_process({.command = {"own"},
                                              .directory = sandbox.path(),
                                              .input = sandbox.write("in", "fed\n"),
                                              .environment = {{"PATH", "bin"}, {"HOME", "elsewhere"}},
                                              .capture_output = true});
    EXPECT_EQ(result.standard_output, "fed elsewhere\n");
    EXPECT_EQ(result.standard_error, "err\n");
    EXPECT_EQ(result.error_tail, "err");
    EXPECT_EQ(result.failure, "exited with status 5");
    EXPECT_GT(result.seconds, 0);
}

TEST(RunProcess, SaysWhyItCouldNotStart) {
    const Sandbox sandbox;
    sandbox.shell("echo text > plain; echo text > bare; echo '#!/no/such' > orphaned; chmod +x bare orphaned");
    const auto failure = [&](const std::string& program) {
        return run_process({.command = {program}, .directory = sandbox.path()}).failure;
    };
    EXPECT_TRUE(contains(failure("absent"), "'absent' not found"));
    EXPECT_TRUE(contains(failure("./plain"), "Permission denied"));
    EXPECT_TRUE(contains(failure("./bare"), "starts with #!"));
    EXPECT_TRUE(contains(failure("./orphaned"), "interpreter"));
    EXPECT_TRUE(
        contains(run_process({.command = {"/bin/sh"}, .directory = "/no/such"}).failure, "cannot enter /no/such"));
}

TEST(RunProcess, KeepsTheEndOfTooMuchOutput) {
    const ProcessResult result =
        run_process({.command = shell_command("head -c 70000000 /dev/zero; echo end"), .capture_output = true});
    EXPECT_TRUE(result.truncated);
    EXPECT_LE(result.standard_output.size(), captured_output_limit);
    EXPECT_TRUE(result.standard_output.ends_with("end\n"));
}

TEST(GitHead, IsWhatGitSays) {
    if (!is_installed("git")) {
        GTEST_SKIP() << "no git";
    }
    const Sandbox sandbox;
    sandbox.shell("git init -q repository; mkdir repository/deep");
    EXPECT_EQ(git_head(sandbox.path("repository")), "");
    const std::string commit = "git -c user.name=n -c user.email=n@example.org commit -q --allow-empty -m m";
    for (const std::string& step :
         {commit, std::string("git pack-refs --all"), "git checkout -q --detach; " + commit}) {
        EXPECT_EQ(sandbox.shell("cd repository; " + step + "; printf %s $(git rev-parse HEAD) > ../head").status, 0);
        EXPECT_EQ(git_head(sandbox.path("repository/deep")), sandbox.read("head")) << step;
    }
    sandbox.shell("cd repository; git worktree add -q ../linked");
    EXPECT_EQ(git_head(sandbox.path("linked")), sandbox.read("head"));
}

TEST(ProgressLine, ShowsTheShareAndTheTimeLeft) {
    EXPECT_EQ(progress_line({"sort", 3, 10, 125}, 79),
              "sort  [\x1b[32m########\x1b[0m....................]  3/10  2 min 05 s left");
    for (std::size_t width = 1; width < 120; ++width) {
        const std::string line = progress_line({std::string(200, 'x') + "\n\x1b", 999, 1000, 7200}, width);
        EXPECT_LE(width_of(line), width + (contains(line, "[") ? std::string_view("\x1b[32m\x1b[0m").size() : 0));
    }
    EXPECT_FALSE(contains(progress_line({"a\x1b[2J", 1, 2, 1}, 79), "\x1b[2J"));
}

TEST(ProgressLine, AppearsOnlyOnATerminal) {
    std::ostringstream out, err;
    Console console{out, err};
    ProgressBar(console, false).show({"sort", 0, 10, 1});
    EXPECT_EQ(err.str(), "");
}

} // namespace
} // namespace pmubench::test
