#include "tests/analysis/history/lab.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <set>

namespace pmubench::test {
namespace {

// Everything that is judged or shown, by name and not by id.
std::string all_that_shows(const Lab& lab) {
    std::set<std::string> lines;
    const SqlConnection connection(lab.path(), false);
    for (SqlStatement rows(connection, "SELECT json_array(commit_id, benchmark, metric, value) FROM measurements");
         rows.next();) {
        lines.insert(rows.text(0));
    }
    for (const ComparisonRow& row : lab.check().rows) {
        lines.insert(fmt::format("{} {} {} {}", row.key->title(), name_of(row.verdict), row.baseline.value.value_or(0),
                                 row.remark));
    }
    std::string text;
    for (const std::string& line : lines) {
        text += line + '\n';
    }
    return text;
}

void keep_up(const Lab& lab, const std::function<void(HistoryStore&)>& change) {
    HistoryStore store(lab.path(), HistoryAccess::write);
    change(store);
    store.commit();
}

TEST(HistoryUpkeep, LeavesWhatAHistoryWithoutTheMistakesWouldHoldAndCanBeUndone) {
    constexpr int nights = 24;
    for (unsigned seed = 0; seed < 6; ++seed) {
        std::mt19937 random(seed);
        const int renamed_from = 5 + static_cast<int>(random() % 15), step_at = 12 + static_cast<int>(random() % 10);
        const std::set<int> bad{static_cast<int>(random() % nights), step_at + static_cast<int>(random() % 2),
                                nights - 1 - static_cast<int>(seed % 2)};
        std::vector<Result> as_measured, as_meant;
        for (int night = 0; night < nights; ++night) {
            const double level =
                (night < step_at ? 100 : 110) * (bad.contains(night) ? 3 : 1) + 0.1 * static_cast<double>(random() % 5);
            const auto with_name = [&](const char* name) {
                return Lab::dated(result_of({series_of(name, {{"wall-time", {level}}}),
                                             series_of("other", {{"wall-time", {level}}})}),
                                  night);
            };
            as_measured.push_back(with_name(night < renamed_from ? "old" : "new"));
            if (!bad.contains(night)) {
                as_meant.push_back(with_name("new"));
            }
        }
        const Lab lab, ideal;
        lab.store(as_measured);
        ideal.store(as_meant);
        const std::string before = all_that_shows(lab);

        std::vector<Upkeep> steps{{.kind = Upkeep::Kind::rename, .subject = "old", .text = "new"}};
        for (const int night : bad) {
            steps.push_back({.kind = Upkeep::Kind::remove, .targets = {{night + 1}}});
        }
        std::ranges::shuffle(steps, random);
        std::vector<std::int64_t> ids;
        for (const Upkeep& step : steps) {
            keep_up(lab, [&](HistoryStore& store) { ids.push_back(store.apply(step, 0)); });
        }
        EXPECT_EQ(all_that_shows(lab), all_that_shows(ideal)) << seed;
        std::ranges::shuffle(ids, random);
        for (const std::int64_t id : ids) {
            keep_up(lab, [&](HistoryStore& store) { store.undo(id, 0); });
        }
        EXPECT_EQ(all_that_shows(lab), before) << seed;
    }
}

TEST(HistoryUpkeep, ARemovedNightNoLongerDescribesItsMetric) {
    Lab lab;
    lab.add(std::vector<double>(12, 100), "score");
    Result turned = Lab::result(100, "score");
    turned.metrics["score"] = {.better = Better::higher};
    lab.add(turned);
    keep_up(lab, [](HistoryStore& store) { store.apply({.kind = Upkeep::Kind::remove, .targets = {{13}}}, 0); });
    HistoryStore store(lab.path(), HistoryAccess::read);
    EXPECT_EQ(store.timeline("lab").tracks().at(0).info.better, Better::lower);
}

// Twenty nights of "sort" and "hash", which are both 10% slower from the fifteenth on.
class UpkeepCommands : public testing::Test {
  protected:
    void SetUp() override {
        std::string table = "benchmark,metric,value,commit,time\n";
        for (int day = 10; day < 30; ++day) {
            for (const char* name : {"sort", "hash"}) {
                table +=
                    fmt::format("{0},wall-time,{1}.{2},c{3},2026-01-{3}\n", name, day < 24 ? 100 : 110, day % 3, day);
            }
        }
        box.write("nights.csv", table);
        ASSERT_EQ(history("add nights.csv").status, 0);
    }
    Finished history(const std::string& words) const { return box.shell("pmubench history " + words + " --db lab.db"); }
    std::string verdicts() const {
        const Json report = history("check --format json").json();
        std::string text;
        for (const Json& row : report["rows"].elements()) {
            text += row["benchmark"].text() + ' ' + row["verdict"].text() + ';';
        }
        return text;
    }
    void add_night(int day, const std::string& rows) const {
        box.write("night.csv", "benchmark,metric,value\n" + rows);
        added = history(fmt::format("add night.csv --commit c{0} --time 2026-01-{0}", day)).out;
    }

    Sandbox box;
    mutable std::string added;
};

TEST_F(UpkeepCommands, APinAcceptsSomeBenchmarksWithAReason) {
    EXPECT_EQ(history("pin --include none").status, 2);
    EXPECT_TRUE(contains(history("pin --include '^so' --reason 'it is stable'").out, "1 benchmark"));
    EXPECT_EQ(verdicts(), "sort unchanged;hash regressed;");
    add_night(30, "sort,wall-time,110\nhash,wall-time,110\n");
    EXPECT_EQ(verdicts(), "sort unchanged;hash regressed;");
    EXPECT_TRUE(contains(history("list --format json").json()["upkeep"].at(0)["description"].text(), ": it is stable"));

    history("rename sort stable-sort");
    EXPECT_EQ(verdicts(), "stable-sort unchanged;hash regressed;");
    EXPECT_TRUE(contains(history("undo 1").out, "pinned sort at commit c29"));
    EXPECT_EQ(verdicts(), "stable-sort regressed;hash regressed;");
    EXPECT_EQ(history("undo 1").status, 2);
    history("undo");
    EXPECT_EQ(verdicts(), "sort regressed;hash regressed;");
    EXPECT_EQ(history("undo").status, 2);

    history("pin");
    history("pin --clear");
    history("undo");
    EXPECT_EQ(history("check").status, 0);
}

TEST_F(UpkeepCommands, APinAcceptsThatOneBenchmarkIsGone) {
    add_night(30, "hash,wall-time,110\n");
    history("pin --include sort");
    EXPECT_EQ(verdicts(), "hash regressed;");
}

TEST_F(UpkeepCommands, ACorrectedNightSaysHowToRemoveTheWrongOne) {
    add_night(29, "sort,wall-time,100\nhash,wall-time,100\n");
    EXPECT_TRUE(contains(added, "pmubench history remove --db lab.db --id 20"));
    EXPECT_EQ(history("remove").status, 2);
    EXPECT_TRUE(
        contains(history("remove --id 20 --reason 'a backup ran'").out, "Removed commit c29 of 2026-01-29 (id 20)"));
    EXPECT_TRUE(contains(history("remove --id 20").err, "removed already"));
    EXPECT_EQ(history("list --format json").json()["rows"].size(), 20U);
    EXPECT_EQ(history("export --id 20").status, 2);
    EXPECT_TRUE(contains(history("add nights.csv").out, "pmubench history restore --db lab.db --id 20"));
    EXPECT_EQ(history("restore --commit c29").status, 0);
    EXPECT_EQ(history("list --format json").json()["rows"].size(), 21U);
    add_night(30, "sort,wall-time,100\nhash,wall-time,100\n");
    EXPECT_FALSE(contains(added, "remove"));
}

TEST_F(UpkeepCommands, ARenameThatWouldMixTwoBenchmarksChangesNothing) {
    const std::string bytes = box.read("lab.db");
    EXPECT_TRUE(contains(history("rename sort hash").err, "would then hold 'hash' twice"));
    EXPECT_TRUE(contains(history("rename sorts x").err, "did you mean 'sort'"));
    EXPECT_EQ(history("rename sort ''").status, 2);
    EXPECT_EQ(box.read("lab.db"), bytes);
}

TEST_F(UpkeepCommands, ANameCanBeUsedAgainAndCasesMoveTogether) {
    history("rename sort lib/sort");
    history("rename hash lib/hash");
    EXPECT_TRUE(contains(history("rename lib core").err, "'lib/' and 'core/'"));
    history("rename lib/ core/");
    add_night(30, "core/sort,wall-time,110\ncore/hash,wall-time,110\nsort,wall-time,1\n");
    EXPECT_EQ(verdicts(), "core/sort regressed;core/hash regressed;sort added;");
    EXPECT_TRUE(contains(history("export --commit c10").out, "core/sort"));
    EXPECT_FALSE(contains(history("export --id 1").out, "core/sort"));
}

TEST_F(UpkeepCommands, AnAnnotationShowsInTheTrendAsText) {
    EXPECT_EQ(history("annotate --commit c99 text").status, 2);
    EXPECT_EQ(history("annotate --commit c24 'GCC 14 <b>'").status, 0);
    EXPECT_EQ(history("trend --format json").json().note("annotation"), "commit c24 of 2026-01-24: GCC 14 <b>");
    EXPECT_FALSE(contains(history("list --format html").out, "14 <b>"));
    history("undo");
    EXPECT_EQ(history("trend --format json").json().count_notes("annotation"), 0U);
}

} // namespace
} // namespace pmubench::test
