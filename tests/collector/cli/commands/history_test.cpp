#include "analysis/io/result_file.h"
#include "tests/analysis/history/lab.h"

#include <fmt/core.h>

namespace pmubench::test {
namespace {

class HistoryCommand : public testing::Test {
  protected:
    // A table of the nights from `first` up to `end`, at one level.
    std::string table(int first, int end, double level, const std::string& machine = "lab") const {
        std::string text = "benchmark,metric,value,commit,time,machine\n";
        for (int night = first; night < end; ++night) {
            text += fmt::format("sort,wall-time,{},c{},{},{}\n", level + 0.1 * (night % 3), night,
                                Lab::first_day + std::int64_t{86400} * night, machine);
        }
        return sandbox.write(fmt::format("{}-{}.csv", machine, first), text);
    }

    Finished history(const std::string& verb, std::vector<std::string> arguments = {}) const {
        arguments.insert(arguments.begin(), {"history", verb, "--db", "lab.db"});
        return sandbox.pmubench(arguments);
    }

    Json report(const std::string& verb, std::vector<std::string> arguments = {}) const {
        arguments.insert(arguments.end(), {"--format", "json"});
        return history(verb, arguments).json();
    }

    Sandbox sandbox;
};

TEST_F(HistoryCommand, ANightIsRunAddAndCheck) {
    ASSERT_EQ(sandbox.pmubench({"run", "-r", "2", "-o", "tonight.json", "--", "true"}).status, 0);
    EXPECT_TRUE(contains(history("add", {"tonight.json"}).out, "Added 1 result to lab.db\n"));
    EXPECT_EQ(history("add", {"tonight.json"}).out, "Added 0 results to lab.db; 1 already there\n");
    EXPECT_EQ(history("check").status, 0);
    EXPECT_EQ(parse_result(history("export").out, "out"), parse_result(sandbox.read("tonight.json"), "tonight.json"));
}

TEST_F(HistoryCommand, OrdersByTimeAndNamesTheCommitsAroundAChange) {
    ASSERT_EQ(history("add", {table(20, 30, 110)}).status, 0);
    ASSERT_EQ(history("add", {table(0, 20, 100)}).status, 0);
    EXPECT_EQ(report("list")["rows"].at(0)["commit"].text(), "c0");
    const Json row = report("trend").row("wall-time");
    EXPECT_EQ(row["points"].size(), 30U);
    ASSERT_EQ(row["changes"].size(), 1U);
    EXPECT_EQ(row["changes"].at(0)["previous_commit"].text(), "c19");
    EXPECT_EQ(row["changes"].at(0)["commit"].text(), "c20");
    EXPECT_EQ(row["changes"].at(0)["verdict"].text(), "regressed");
    EXPECT_NEAR(row["changes"].at(0)["ratio"].number(), 1.1, 0.002);
    EXPECT_TRUE(contains(history("trend").out, "c19..c20"));

    EXPECT_EQ(report("trend", {"--last", "8"}).row("wall-time")["points"].at(0)["commit"].text(), "c22");
    EXPECT_EQ(report("trend", {"--since", "2026-01-26"}).row("wall-time")["points"].size(), 5U);
    EXPECT_EQ(report("trend", {"--since", "2027-01-01"}).count_notes("no-results"), 1U);
    EXPECT_EQ(report("trend", {"--threshold", "15%"}).row("wall-time")["changes"].size(), 0U);
    EXPECT_NEAR(report("trend", {"--define", "twice=2*wall-time"}).row("twice")["points"].at(0)["value"].number(), 200,
                1e-9);
}

TEST_F(HistoryCommand, TrendAndCheckAgreeOnAFreshStep) {
    history("add", {table(0, 18, 100)});
    for (int night = 18; night < 22; ++night) {
        history("add", {table(night, night + 1, 110)});
        const Json row = report("trend").row("wall-time");
        const char* verdict = night == 18 ? "suspect" : "regressed";
        ASSERT_EQ(row["changes"].size(), 1U);
        EXPECT_EQ(row["changes"].at(0)["commit"].text(), "c18");
        EXPECT_EQ(row["changes"].at(0)["verdict"].text(), verdict);
        EXPECT_EQ(report("check").row("wall-time")["verdict"].text(), verdict);
    }
}

TEST_F(HistoryCommand, RefusesATimeInTheFutureAndStoresNothing) {
    history("add", {table(0, 2, 100)});
    const Finished refused =
        history("add", {table(2, 4, 100),
                        sandbox.write("typo.csv", "benchmark,metric,value,time\nsort,wall-time,1,2526-01-01\n")});
    EXPECT_EQ(refused.status, 2);
    EXPECT_TRUE(contains(refused.err, "typo.csv: the result of 2526-01-01 is over a day ahead"));
    EXPECT_EQ(report("list")["rows"].size(), 2U);
}

TEST_F(HistoryCommand, KeepsMachinesApart) {
    history("add", {table(0, 15, 100, "fast"), table(0, 12, 200, "slow"), table(12, 15, 220, "slow")});
    const Json both = report("check");
    EXPECT_EQ(both.row("wall-time", "sort", {{"machine", "fast"}})["verdict"].text(), "unchanged");
    EXPECT_EQ(both.row("wall-time", "sort", {{"machine", "slow"}})["verdict"].text(), "regressed");
    EXPECT_EQ(history("check").status, 1);
    EXPECT_EQ(history("check", {"--machine", "fast"}).status, 0);
    EXPECT_TRUE(contains(history("check", {"--machine", "other"}).err, "the machines are 'fast', 'slow'"));
    EXPECT_EQ(report("trend")["rows"].at(1)["labels"]["machine"].text(), "slow");
    EXPECT_EQ(report("list", {"--machine", "slow"})["rows"].size(), 15U);
    EXPECT_TRUE(contains(history("export").err, "choose with --machine"));

    EXPECT_TRUE(contains(history("add", {table(15, 16, 500, "new")}).out, "new-machine"));
    EXPECT_EQ(history("pin", {"--machine", "slow"}).status, 0);
    EXPECT_EQ(history("check").status, 0);
    EXPECT_EQ(report("check").count_notes("new-machine"), 1U);
    history("pin", {"--clear"});
    EXPECT_EQ(history("check").status, 1);
}

TEST_F(HistoryCommand, SplitsAResultThatWasMergedFromSeveralMachines) {
    sandbox.pmubench({"report", table(0, 1, 100, "fast"), table(0, 1, 200, "slow"), "-o", "both.json"});
    history("add", {"both.json"});
    const Json slow = report("trend", {"--machine", "slow"}).row("wall-time");
    EXPECT_EQ(slow["labels"].size(), 0U);
    EXPECT_EQ(slow["points"].at(0)["value"].number(), 200);
}

TEST_F(HistoryCommand, JudgesAFileWithoutStoringIt) {
    history("add", {table(0, 15, 100)});
    const std::string before = sandbox.read("lab.db");
    sandbox.write("pull.csv", "benchmark,metric,value\nsort,wall-time,150\n");
    EXPECT_EQ(history("check", {"pull.csv"}).status, 4);
    EXPECT_EQ(history("check", {"pull.csv", "--allow-inconclusive"}).status, 0);
    EXPECT_EQ(report("check", {table(15, 16, 100, "other")})["verdict"].text(), "inconclusive");
    EXPECT_EQ(history("check", {table(15, 16, 100, "other"), "--machine", "lab"}).status, 0);
    EXPECT_TRUE(contains(history("check", {table(15, 17, 100)}).err, "holds results of several times"));
    EXPECT_EQ(sandbox.read("lab.db"), before);

    history("add", {table(15, 16, 110)});
    EXPECT_EQ(report("check", {table(15, 16, 110)}).row("wall-time")["verdict"].text(), "suspect");
    EXPECT_EQ(history("check", {table(16, 17, 110)}).status, 1);
}

TEST_F(HistoryCommand, OptionsNameAResultButOnlyFillInATable) {
    sandbox.save("saved.json", Lab::dated(Lab::result(1), 0));
    const std::vector<std::string> identity{"--commit", "abcdef12", "--time", "2026-03-01", "--machine", "m7i"};
    const auto add_as = [&](const std::string& file) {
        std::vector<std::string> arguments = identity;
        arguments.push_back(file);
        return history("add", arguments).out;
    };
    EXPECT_TRUE(contains(add_as(table(0, 1, 100, "")), "--commit is not used"));
    add_as("saved.json");
    EXPECT_EQ(history("list", {"--format", "csv"}).out, "id,time,commit,machine,kernel,host,benchmarks,failed,pinned\n"
                                                        "1,2026-01-01T00:00:00Z,c0,m7i,,,1,0,false\n"
                                                        "2,2026-03-01T00:00:00Z,abcdef12,m7i,,,1,0,false\n");
    EXPECT_TRUE(contains(history("export", {"abcd"}).out, "abcdef12"));
    EXPECT_TRUE(contains(history("export", {"--id", "1"}).out, "\"c0\""));
    EXPECT_TRUE(contains(history("pin", {"--commit", "c0"}).out, "Pinned commit c0 of 2026-01-01"));
    EXPECT_TRUE(contains(history("list").out, "pinned"));
}

TEST_F(HistoryCommand, BadInputStoresNothing) {
    sandbox.write("bad.csv", "benchmark,metric,value\nsort,wall-time,soon\n");
    EXPECT_EQ(history("add", {"bad.csv"}).status, 2);
    EXPECT_EQ(history("check").status, 2);
    EXPECT_FALSE(sandbox.exists("lab.db"));
    history("add", {table(0, 2, 100)});
    EXPECT_EQ(history("add", {table(2, 4, 100), "bad.csv"}).status, 2);
    EXPECT_EQ(report("list")["rows"].size(), 2U);

    EXPECT_TRUE(contains(sandbox.pmubench({"history", "list"}).err, "--db FILE is needed"));
    EXPECT_TRUE(contains(history("add", {"."}).err, "holds the history itself"));
    EXPECT_TRUE(contains(history("pin", {"c9"}).err, "no result is stored for the commit 'c9'"));
    EXPECT_TRUE(contains(history("export", {"-o", "./lab.db"}).err, "would overwrite the history"));
    EXPECT_TRUE(contains(history("check", {"--gate", "wall-tim"}).err, "did you mean 'wall-time'"));
    EXPECT_TRUE(contains(history("trend", {"--select", "wall-tim"}).err, "did you mean 'wall-time'"));
    EXPECT_TRUE(contains(history("trend", {"--include", "merge"}).err, "no benchmark matches"));
}

TEST_F(HistoryCommand, AnyNameIsAFile) {
    for (const char* name : {":memory:", "file:lab.db?mode=memory"}) {
        sandbox.pmubench({"history", "add", "--db", name, table(0, 1, 100)});
        EXPECT_TRUE(sandbox.exists(name)) << name;
    }
}

} // namespace
} // namespace pmubench::test
