// What a script may count on in every command.
#include "tests/support/support.h"

namespace pmubench::test {
namespace {

class Interface : public testing::Test {
  protected:
    Interface() {
        box.write("old.csv", "benchmark,metric,value\na,wall-time,1\nb,wall-time,1\n");
        box.write("slower.csv", "benchmark,metric,value\na,wall-time,2\nb,wall-time,1\n");
    }

    Finished pmubench(const std::string& arguments) const { return box.shell("pmubench " + arguments); }

    Sandbox box;
};

TEST_F(Interface, AnUnsetShellVariableIsNoWayToPass) {
    for (const std::string option : {"--baseline", "-o", "--input", "--commit", "--suite"}) {
        const Finished done = pmubench("run " + option + " \"$UNSET\" -- true");
        EXPECT_EQ(done.status, 2) << option;
        EXPECT_TRUE(contains(done.err, "the value is empty"));
    }
    EXPECT_EQ(pmubench("run -r1 --prepare '' --include '' -- true").status, 0);
}

TEST_F(Interface, OfSeveralExitCodesTheFirstOf2And1And3And4Wins) {
    const std::string a = "[[benchmark]]\nname = 'a'\ncommand = 'test ! -e broken'\n";
    const std::string never = "[[benchmark]]\nname = 'never'\ncommand = 'false'\n";
    box.write("both.toml", a + "[[benchmark]]\nname = 'b'\ncommand = 'true'\n");
    box.write("gone.toml", a);
    box.write("failing.toml", a + never);
    ASSERT_EQ(pmubench("run -r1 --suite both.toml -o base.json").status, 0);
    const std::string against = "run -r1 --baseline base.json --gate exec-status --suite ";
    EXPECT_EQ(pmubench(against + "both.toml").status, 0);
    EXPECT_EQ(pmubench(against + "gone.toml").status, 4);
    EXPECT_EQ(pmubench(against + "gone.toml --allow-inconclusive").status, 0);
    EXPECT_EQ(pmubench(against + "failing.toml --allow-inconclusive").status, 3);
    box.write("broken", "");
    EXPECT_EQ(pmubench(against + "failing.toml").status, 1);
    EXPECT_EQ(pmubench(against + "failing.toml > /dev/full").status, 2);
}

TEST_F(Interface, EveryReaderTakesStandardInputAndAFormat) {
    ASSERT_EQ(pmubench("history add --db db old.csv").status, 0);
    for (const std::string command : {"report -", "compare old.csv -", "scaling 1=old.csv 2=-", "history add --db db -",
                                      "history check --db db -", "run -r1 --dry-run --baseline - --suite s.toml"}) {
        box.write("s.toml", "[[benchmark]]\nname = 'a'\ncommand = 'true'\n");
        EXPECT_EQ(pmubench(command + " --input-format=table < old.csv").status, 0) << command;
        EXPECT_EQ(pmubench(command + " --input-format=hyperfine < old.csv").status, 2) << command;
    }
}

TEST_F(Interface, NoResultIsSavedInAFileCalledDash) {
    ASSERT_EQ(pmubench("history add --db db old.csv").status, 0);
    for (const std::string command : {"run -o - -- true", "report old.csv -o -", "history export --db db -o -"}) {
        EXPECT_TRUE(contains(pmubench(command).err, "/dev/stdout")) << command;
    }
    EXPECT_FALSE(box.exists("-"));
}

TEST_F(Interface, ImportedResultsTakeAnIdentityToo) {
    ASSERT_EQ(pmubench("report old.csv --label cc=gcc --commit c1 --machine m -o named.json").status, 0);
    const Json named = pmubench("report named.json --format json").json();
    EXPECT_EQ(named.row("wall-time", "b")["labels"]["cc"].text(), "gcc");
    EXPECT_EQ(named["context"]["commit"].text(), "c1");
    EXPECT_EQ(named["context"]["machine"].text(), "m");

    ASSERT_EQ(pmubench("history add --db db old.csv --label cc=gcc").status, 0);
    const Json checked = pmubench("history check --db db slower.csv --label cc=gcc --format json").json();
    EXPECT_EQ(checked.row("wall-time", "a", {{"cc", "gcc"}})["ratio"].number(), 2);

    box.write("two.csv", "benchmark,metric,value,cc\na,wall-time,1,gcc\na,wall-time,2,clang\n");
    EXPECT_TRUE(contains(pmubench("report two.csv --label cc=any").err, "several benchmarks would become 'a cc=any'"));
}

TEST_F(Interface, ANameTakesTheValuesOfASweepAndACommandKeepsItsPlaceholders) {
    const std::string sweep = "run -r1 --format json --parameter n=1,2 ";
    EXPECT_EQ(pmubench(sweep + "--name 'of {n}' -- true {n}").json().row("wall-time", "of 2")["labels"]["n"].text(),
              "2");
    EXPECT_EQ(pmubench(sweep + "-- true {n}").json().row("wall-time")["benchmark"].text(), "true '{n}'");
}

TEST_F(Interface, ANoteNamesItsBenchmarkAsTheRowsDo) {
    const Json report = pmubench("run -r1 --format json --name check --parameter n=1,2 -- test {n} = 1").json();
    ASSERT_EQ(report.count_notes("run-failed"), 1U);
    for (const Json& note : report["notes"].elements()) {
        if (note["code"].text() == "run-failed") {
            EXPECT_EQ(note["benchmark"].text(), "check");
            EXPECT_TRUE(note["message"].text().starts_with("check n=2: ")) << note["message"].text();
        }
    }
}

TEST_F(Interface, ADefaultEventCanBeNamedWhetherOrNotTheMachineCountsIt) {
    const Finished done = pmubench("run -r1 --format json --select ipc,cycles --threshold branches=1% -- true");
    ASSERT_EQ(done.status, 0) << done.err;
    EXPECT_TRUE(done.json().has_row("cycles"));
    EXPECT_TRUE(done.json().has_row("ipc"));
}

TEST_F(Interface, AnUnknownOptionGetsAdviceThatSuitsTheCommand) {
    EXPECT_TRUE(contains(pmubench("run ls -l").err, "goes after '--'"));
    EXPECT_TRUE(pmubench("report -l").err.ends_with("see 'pmubench report --help'\n"));
    EXPECT_TRUE(contains(pmubench("history --db db list").err, "options follow the command"));
}

} // namespace
} // namespace pmubench::test
