#include "analysis/base/file.h"
#include "analysis/history/findings.h"
#include "analysis/io/history/opening.h"
#include "analysis/io/result_file.h"
#include "tests/analysis/history/lab.h"

#include <filesystem>
#include <map>

namespace pmubench::test {
namespace {

std::vector<StoredResult> stored_in(const std::string& path) {
    return HistoryStore(path, HistoryAccess::read).list();
}

std::string ask_sql(const std::string& path, const char* query) {
    const SqlConnection connection(path, false);
    SqlStatement row(connection, query);
    return row.next() ? row.text(0) : "no row";
}

TEST(HistoryStore, GivesAResultBackWhole) {
    const Lab lab;
    Series series = series_of("it's \"; DROP TABLE stored_night; --", {{"wall-time", {0.1, 0.3}}}, {{"size", "1'0"}});
    series.column("cycles").add(Reading::counted(4e12, 3600, 1800));
    series.column("cycles").add(Reading::absent(Missing::not_counted));
    Result result = Lab::dated(result_of({series}), 0);
    result.notes.push_back({NoteCode::stored("a-code"), "a message"});
    lab.store({result});
    HistoryStore history(lab.path(), HistoryAccess::read);
    EXPECT_EQ(history.timeline("lab").result(0), as_stored(result));
    EXPECT_EQ(history.timeline("lab").result(0).series, result.series);
    EXPECT_EQ(history.timeline("lab").tracks().at(0).key, series.key);
}

TEST(HistoryStore, StoresTheSameResultOnce) {
    const Lab lab;
    Result result =
        Lab::dated(result_of({series_of("a", {{"x", {1}}, {"y", {2}}}), series_of("b\xff", {{"x", {3}}})}), 0);
    lab.store({result, result});
    const std::string bytes = read_file(lab.path());
    std::swap(result.series[0].columns[0], result.series[0].columns[1]);
    std::swap(result.series[0], result.series[1]);
    lab.store({result});
    result.context.time.reset();
    lab.store({result});
    EXPECT_EQ(read_file(lab.path()), bytes);
    lab.store({Lab::dated(result, 1)});
    EXPECT_EQ(stored_in(lab.path()).size(), 2U);
    EXPECT_EQ(ask_sql(lab.path(), "SELECT count(*) FROM stored_track"), "3");
}

TEST(HistoryStore, PartsOfOneCommitAndTimeAreOneNight) {
    const Lab lab;
    lab.store({Lab::dated(result_of({series_of("a", {{"x", {1}}})}), 0)});
    lab.store({Lab::dated(result_of({series_of("b", {{"x", {2}}})}), 0)});
    EXPECT_EQ(lab.check().rows.size(), 2U);
    lab.store({Lab::dated(result_of({series_of("b", {{"x", {3}}})}), 0)});
    EXPECT_EQ(ask_sql(lab.path(), "SELECT group_concat(night) FROM (SELECT night FROM results ORDER BY id)"), "1,1,2");
}

TEST(HistoryStore, KeepsNothingThatWasNotCommitted) {
    Lab lab;
    lab.add({1});
    HistoryStore(lab.path(), HistoryAccess::write).add(Lab::dated(Lab::result(2), 1), 0);
    EXPECT_EQ(stored_in(lab.path()).size(), 1U);
}

TEST(HistoryStore, ViewsShowFiguresStatesAndGaps) {
    const Lab lab;
    Series series = series_of("sort", {{"wall-time", {1, 3}}}, {{"size", "10"}});
    series.column("cycles").add(Reading::absent(Missing::unsupported));
    series.column("exec-status").add(Reading::of(State::fail));
    lab.store({Lab::dated(result_of({series}), 1)});
    lab.pin(0);
    EXPECT_EQ(ask_sql(lab.path(), "SELECT json_group_array(json_array(metric, value, n, missing, state)) "
                                  "FROM (SELECT * FROM measurements WHERE metric <> 'cycles' ORDER BY metric)"),
              R"([["exec-status",null,1,null,"fail"],["wall-time",2.0,2,null,null]])");
    EXPECT_EQ(ask_sql(lab.path(), "SELECT missing FROM measurements WHERE metric = 'cycles' AND value IS NULL "
                                  "AND json_extract(labels, '$.size') = '10'"),
              "unsupported");
    EXPECT_EQ(ask_sql(lab.path(), "SELECT json_array(machine, commit_id, time, kernel, failed, pinned) FROM results"),
              R"(["lab","c1","2026-01-02T00:00:00Z",null,1,1])");
}

TEST(HistoryStore, CountsAFailedHookAsAFailure) {
    const Lab lab;
    Result result = Lab::result(1);
    result.series[0].failures.push_back({0, "the cleanup command exited with status 1"});
    lab.store({Lab::dated(result, 0)});
    EXPECT_EQ(stored_in(lab.path()).at(0).failed, 1U);
}

TEST(HistorySchema, RefusesWhatIsNotOursAndLeavesItUntouched) {
    const Sandbox sandbox;
    const auto refusal = [&](const std::string& name) {
        const std::string before = sandbox.read(name);
        std::string message = error_of([&] { HistoryStore(sandbox.path(name), HistoryAccess::create).commit(); });
        EXPECT_EQ(sandbox.read(name), before);
        return message;
    };
    sandbox.write("notes.db", "a shopping list\n");
    EXPECT_TRUE(contains(refusal("notes.db"), "notes.db: not a pmubench history"));

    // With a log that has not been checkpointed, which the last connection to close would do.
    const SqlConnection other(sandbox.path("open.db"), true);
    other.execute("PRAGMA journal_mode = WAL; CREATE TABLE results (x)");
    std::filesystem::copy(sandbox.path("open.db"), sandbox.path("other.db"));
    std::filesystem::copy(sandbox.path("open.db-wal"), sandbox.path("other.db-wal"));
    EXPECT_TRUE(contains(refusal("other.db"), "not a pmubench history"));
    EXPECT_TRUE(sandbox.exists("other.db-wal"));

    open_history(sandbox.path("newer.db"), HistoryAccess::create).execute("PRAGMA user_version = 99");
    EXPECT_TRUE(contains(refusal("newer.db"), "written by a newer pmubench (schema version 99"));
    EXPECT_TRUE(contains(error_of([&] { stored_in(sandbox.path()); }), "not a pmubench history"));
    EXPECT_TRUE(contains(error_of([&] { stored_in(sandbox.path("none.db")); }), "there is no history here"));
    EXPECT_FALSE(sandbox.exists("none.db"));
}

TEST(HistorySchema, ReportsADamagedFile) {
    Lab lab;
    lab.add({1, 2});
    std::filesystem::resize_file(lab.path(), 9000);
    EXPECT_TRUE(contains(error_of([&] { lab.check(); }), "lab.db: database disk image is malformed"));
}

TEST(HistorySchema, MigratesInOneTransaction) {
    Lab lab;
    lab.add({1, 2});
    std::vector<std::string_view> scripts(history_migrations().begin(), history_migrations().end());
    scripts.emplace_back("ALTER TABLE stored_night ADD COLUMN weather TEXT DEFAULT 'fair'");
    scripts.emplace_back("no SQL at all");
    const std::string before = read_file(lab.path());
    EXPECT_TRUE(contains(error_of([&] { open_history(lab.path(), HistoryAccess::write, scripts); }), "syntax error"));
    EXPECT_EQ(read_file(lab.path()), before);

    scripts.pop_back();
    open_history(lab.path(), HistoryAccess::write, scripts);
    open_history(lab.path(), HistoryAccess::write, scripts);
    EXPECT_EQ(ask_sql(lab.path(), "SELECT group_concat(weather) FROM stored_night"), "fair,fair");
    EXPECT_EQ(ask_sql(lab.path(), "PRAGMA user_version"), std::to_string(scripts.size()));
}

// Written by the first release. It is never written again.
class Version1History : public testing::Test {
  protected:
    void SetUp() override {
        std::filesystem::copy(source_path("tests/fixtures/history/version-1.db"), lab.path());
        std::filesystem::permissions(lab.path(), std::filesystem::perms::owner_write,
                                     std::filesystem::perm_options::add);
        stored = stored_in(lab.path());
    }
    std::string ask(const std::string& query) const { return ask_sql(lab.path(), query.c_str()); }

    Lab lab;
    std::vector<StoredResult> stored;
};

TEST_F(Version1History, KeepsEveryColumnOfItsViews) {
    EXPECT_EQ(ask("SELECT json_array(id, night, machine, commit_id, time, unix_time, cpu, kernel, privilege, host, "
                  "benchmarks, failed, pinned) FROM results WHERE failed"),
              R"([23,22,"arm","c21","2026-01-22T00:00:00Z",1769040000,"Neoverse N1","6.1.0","user","node7",3,1,0])");
    EXPECT_EQ(ask("SELECT commit_id FROM results WHERE pinned"), "c2");
    EXPECT_EQ(ask("SELECT count(*) FROM results JOIN documents USING (id) WHERE json_extract(json, '$.version') = 1"),
              "25");
    EXPECT_EQ(ask("SELECT json_array(night, machine, commit_id, time, unix_time, benchmark, json(labels), metric) "
                  "FROM measurements WHERE unit = 'ratio' AND formula IS NULL"),
              R"([23,"tool","c22","2026-01-23T00:00:00Z",1769126400,"app",{"variant":"memcheck"},"wall-time"])");
    const auto figures = [&](const std::string& which) {
        return ask("SELECT json_array(unit, better, formula, method, value, round(stddev, 2), n, multiplex, missing, "
                   "state) FROM measurements WHERE commit_id = 'c21' AND " +
                   which);
    };
    EXPECT_EQ(figures("metric = 'score'"), R"(["points","higher",null,null,42.0,2.83,2,1.0,null,null])");
    EXPECT_EQ(figures("metric = 'miss-rate'"), R"(["ratio","lower","misses / loads",null,0.2,0.0,2,0.5,null,null])");
    EXPECT_EQ(figures("benchmark = 'loop'"), R"(["seconds","lower",null,"regions",2.0,null,1,1.0,null,null])");
    EXPECT_EQ(figures("metric = 'cycles'"), R"(["count","lower",null,null,null,null,0,null,"unsupported",null])");
    EXPECT_EQ(ask("SELECT group_concat(state) FROM (SELECT DISTINCT state FROM measurements ORDER BY 1)"),
              "fail,pass,xfail");
}

TEST_F(Version1History, KeepsItsDocumentsAndItsPinThroughTheUpgrade) {
    const std::string documents = "SELECT group_concat(id || json) FROM documents";
    const std::string before = ask(documents);
    lab.store({});
    EXPECT_EQ(ask("PRAGMA user_version"), "3");
    EXPECT_EQ(ask(documents), before);
    EXPECT_EQ(ask("SELECT commit_id FROM results WHERE pinned"), "c2");
    {
        HistoryStore history(lab.path(), HistoryAccess::write);
        ASSERT_EQ(history.upkeep().size(), 1U);
        EXPECT_TRUE(contains(history.upkeep().front().describe(), "pinned commit c2 "));
        history.undo(1, 0);
        history.commit();
    }
    EXPECT_EQ(ask("SELECT commit_id FROM results WHERE pinned"), "no row");
}

TEST_F(Version1History, RemembersItsRegressions) {
    const Comparison comparison = lab.check();
    EXPECT_EQ(comparison.rows.at(0).key->title(), "sort size=1000");
    EXPECT_EQ(comparison.rows.at(0).remark, "since commit c12 of 2026-01-13");
    EXPECT_DOUBLE_EQ(comparison.rows.at(0).ratio.value_or(0), 1.1);
    EXPECT_EQ(comparison.rows.at(1).candidate.state, State::pass);
    EXPECT_EQ(comparison.rows.at(2).difference, 500);

    HistoryStore history(lab.path(), HistoryAccess::read);
    const GateOptions gate;
    const HistoryView view;
    HistoryCheck check(gate, view, false);
    check.judge_candidate(history.timeline("arm"), history.timeline("arm").result(1));
    std::vector<std::string> regressed;
    const Comparison again = std::move(check).finish();
    for (const ComparisonRow& row : again.rows) {
        EXPECT_NE(row.verdict, Verdict::added) << row.metric;
        if (row.verdict == Verdict::regressed) {
            regressed.push_back(row.metric);
        }
    }
    EXPECT_EQ(regressed, (std::vector<std::string>{"size", "exec-status"}));
}

TEST_F(Version1History, KnowsItsResultsAndTakesMore) {
    ASSERT_EQ(stored.size(), 25U);
    HistoryStore history(lab.path(), HistoryAccess::write);
    for (const StoredResult& result : stored) {
        EXPECT_EQ(history.add(parse_result(history.document(result.id), "document"), 0), std::nullopt);
    }
    EXPECT_EQ(history.add(Lab::dated(Lab::result(1), 30), 0), 20U);
    history.commit();
}

// Written by the first release, each benchmark with a history that it misjudged. It is never written again.
TEST(MisjudgedVersion1History, GetsTheCorrectedVerdictsWhetherOrNotItMayBeWritten) {
    const Lab lab;
    std::filesystem::copy(source_path("tests/fixtures/history/version-1-misjudged.db"), lab.path());
    const auto verdicts = [&] {
        const Comparison comparison = lab.check();
        EXPECT_EQ(notes_coded(comparison, "future-night"), 1U);
        std::map<std::string, Verdict> found;
        for (const ComparisonRow& row : comparison.rows) {
            found[row.key->benchmark] = row.verdict;
        }
        return found;
    };
    const std::map<std::string, Verdict> right{{"alternating", Verdict::regressed},
                                               {"dead-counter", Verdict::unchanged},
                                               {"lost-gain", Verdict::regressed},
                                               {"one-good", Verdict::regressed}};
    const auto figures = [&] { return ask_sql(lab.path(), "SELECT count(*) || ' ' || sum(value) FROM measurements"); };
    const std::string bytes = read_file(lab.path());
    const std::string measured = figures();
    std::filesystem::permissions(lab.path(), std::filesystem::perms::owner_read);
    EXPECT_EQ(verdicts(), right);
    EXPECT_EQ(read_file(lab.path()), bytes);

    std::filesystem::permissions(lab.path(), std::filesystem::perms::owner_all);
    lab.store({});
    EXPECT_EQ(ask_sql(lab.path(), "PRAGMA user_version"), "3");
    EXPECT_EQ(verdicts(), right);
    EXPECT_EQ(figures(), measured);
}

// Three nights of `nightly` on "lab", and upkeep of every kind. It is never written again.
TEST(Version2History, KeepsItsUpkeepFindingsAndProfiles) {
    const Lab lab;
    std::filesystem::copy(source_path("tests/fixtures/history/version-2.db"), lab.path());
    const auto ask = [&](const char* query) { return ask_sql(lab.path(), query); };
    EXPECT_EQ(ask("SELECT group_concat(benchmark || commit_id) FROM measurements WHERE machine = 'table'"),
              "newc1,newc3");
    EXPECT_EQ(ask("SELECT json_array(night, benchmark, metric, subject, author, round(ratio)) FROM culprits"),
              R"([5,"a","page-faults","Touch more","me",9.0])");
    EXPECT_EQ(ask("SELECT count(*) FROM ratios"), "42");
    EXPECT_EQ(ask("SELECT count(*) FROM profiles"), "16");

    HistoryStore history(lab.path(), HistoryAccess::read);
    EXPECT_EQ(history.upkeep().size(), 5U);
    EXPECT_EQ(history.list(true).size(), 1U);
    EXPECT_EQ(history.timeline("table").annotations.at(0).text, "a new compiler");
    EXPECT_EQ(history.timeline("table").pin, std::nullopt);
    const std::vector<NightFinding> findings = findings_of(history.timeline("lab"));
    ASSERT_EQ(findings.size(), 2U);
    EXPECT_EQ(findings[0].reason, "it needs them");
    EXPECT_EQ(findings[0].culprits.at(0).profile.functions.at(1).frames, std::vector<std::string>{"touch"});
    EXPECT_EQ(findings[1].status, NightFinding::Status::open);
    EXPECT_FALSE(history.search(findings[1].search.value_or(0)).finished);
    EXPECT_FALSE(history.result(6).series.at(0).profile.functions.empty());
}

} // namespace
} // namespace pmubench::test
