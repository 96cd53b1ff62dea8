#include "analysis/history/attempts.h"
#include "analysis/history/compact_night.h"
#include "analysis/history/new_findings.h"
#include "analysis/history/trend_builder.h"
#include "analysis/stats/statistics.h"
#include "analysis/verdict/compare.h"
#include "tests/analysis/history/lab.h"

#include <fmt/core.h>

#include <filesystem>
#include <random>

namespace pmubench::test {
namespace {

// Nights of `nightly` for one benchmark, from runs that are made up.
class PairedNights : public testing::Test {
  protected:
    // The commit "cN" of night N costs that much on a machine of speed 1.
    void night(double cost, double noise = 0.002) {
        HistoryStore store(lab.path(), HistoryAccess::create);
        const std::map<SeriesKey, SeriesReference> known = references_of(store.timeline("lab"));
        const std::string commit = fmt::format("c{}", costs.size());
        const Result tonight = Lab::dated(result_of({runs_of(cost, noise, {})}), static_cast<int>(costs.size()));
        costs[commit] = cost;
        PairedSeries pair{.key = {"sort"}, .becomes_reference = true};
        if (!known.empty() && reference_builds) {
            pair.reference = known.begin()->second.commit;
            Result both = result_of({runs_of(costs.at(pair.reference), noise, {{"variant", "a"}}), tonight.series[0]});
            both.series[1].key.labels = {{"variant", "b"}};
            both.design = {Design::Kind::paired, {"a", "b"}};
            pair.rows = compare_variants(both, {}).rows;
        }
        pair.becomes_reference = known.empty() || attempt_says(pair.rows) == AttemptSays::better;
        store.add_paired(tonight, judge_paired_night(store.timeline("lab"), commit, {pair}, known));
        store.commit();
    }
    Series runs_of(double cost, double noise, Labels labels) {
        std::vector<double> runs(20);
        for (double& run : runs) {
            run = cost * machine * (1 + noise * (static_cast<double>(random() % 2001) / 1000 - 1));
        }
        return series_of("sort", {{"wall-time", runs}}, std::move(labels));
    }
    std::string findings() const {
        HistoryStore store(lab.path(), HistoryAccess::read);
        std::string text;
        for (const NightFinding& finding : findings_of(store.timeline("lab"))) {
            const std::array statuses{"open", "fixed", "accepted"};
            text += fmt::format("{} {}..{} {};", name_of(finding.verdict), finding.good, finding.bad,
                                statuses.at(static_cast<std::size_t>(finding.status)));
        }
        return text;
    }
    std::string reference() const {
        HistoryStore store(lab.path(), HistoryAccess::read);
        return references_of(store.timeline("lab")).at({"sort"}).commit;
    }
    void change(const Upkeep& entry) const {
        HistoryStore store(lab.path(), HistoryAccess::write);
        entry.id == 0 ? static_cast<void>(store.apply(entry, 0)) : store.undo(entry.id, 0);
        store.commit();
    }

    Lab lab;
    std::map<std::string, double> costs;
    double machine = 1;
    bool reference_builds = true;
    std::mt19937 random{1};
};

TEST_F(PairedNights, CreepAddsUpAgainstTheReference) {
    for (const double cost : {100.0, 101.0, 101.5}) {
        night(cost);
        EXPECT_EQ(lab.check().outcome, Outcome::passed);
    }
    night(102.8);
    EXPECT_EQ(lab.row().verdict, Verdict::regressed);
    EXPECT_NEAR(lab.row().ratio.value_or(0), 1.028, 0.002);
    EXPECT_EQ(findings(), "regressed c2..c3 open;");
    EXPECT_EQ(lab.verdict(0.05), Verdict::unchanged);
}

TEST_F(PairedNights, ARegressionIsFoundOnceAndStaysUntilHalfOfItIsGone) {
    night(100);
    night(103);
    night(103.2);
    night(101.8);
    EXPECT_EQ(lab.check().outcome, Outcome::regressed);
    night(103, 0.4);
    EXPECT_EQ(lab.check().outcome, Outcome::regressed);
    night(103);
    EXPECT_EQ(findings(), "regressed c0..c1 open;");
    night(110);
    EXPECT_EQ(findings(), "regressed c0..c1 open;regressed c5..c6 open;");
    night(110);
    night(100.5);
    EXPECT_EQ(findings(), "regressed c0..c1 fixed;regressed c5..c6 fixed;");
    EXPECT_EQ(lab.check().outcome, Outcome::passed);
    EXPECT_EQ(reference(), "c0");
}

TEST_F(PairedNights, AGainMovesTheReferenceUnlessItsNightIsRemoved) {
    night(100);
    night(90);
    night(100);
    EXPECT_EQ(findings(), "improved c0..c1 accepted;regressed c1..c2 open;");
    change({.kind = Upkeep::Kind::remove, .targets = {{2}}});
    EXPECT_EQ(reference(), "c0");
    night(100);
    EXPECT_EQ(lab.check().outcome, Outcome::passed);
}

TEST_F(PairedNights, APinAcceptsARegressionUntilItIsUndone) {
    night(100);
    night(110);
    change({.kind = Upkeep::Kind::pin, .targets = {{2}}, .series = {{"sort"}}, .text = "safer"});
    EXPECT_EQ(lab.check().outcome, Outcome::passed);
    EXPECT_EQ(lab.row().remark, "accepted by a pin: safer");
    night(110);
    EXPECT_EQ(reference(), "c1");
    EXPECT_EQ(findings(), "regressed c0..c1 accepted;");
    change({.id = 1});
    EXPECT_EQ(reference(), "c0");
    night(110);
    EXPECT_EQ(lab.check().outcome, Outcome::regressed);
}

TEST_F(PairedNights, ARegressionOutlastsTheRemovalOfItsFirstNight) {
    for (const double cost : {100, 110, 110}) {
        night(cost);
    }
    change({.kind = Upkeep::Kind::remove, .targets = {{2}}});
    EXPECT_EQ(findings(), "regressed c0..c1 open;");
    change({.kind = Upkeep::Kind::remove, .targets = {{3}}});
    EXPECT_EQ(findings(), "");
}

TEST_F(PairedNights, ASlowerMachineIsNoChangeInTheCheckTheTrendOrTheFallback) {
    for (int i = 0; i < 24; ++i) {
        machine = i < 12 ? 1 : 1.3;
        night(i < 18 ? 100 : 95);
        EXPECT_EQ(lab.check().outcome, Outcome::passed) << i;
    }
    {
        HistoryStore store(lab.path(), HistoryAccess::read);
        const GateOptions gate;
        const HistoryView view;
        TrendBuilder builder(gate, view, {}, false);
        builder.add(store.timeline("lab"));
        const std::vector<TrendChange> changes = std::move(builder).finish().rows.at(0).changes;
        ASSERT_EQ(changes.size(), 1U);
        EXPECT_EQ(changes[0].point, 18U);
        EXPECT_NEAR(changes[0].ratio.value_or(0), 0.95, 0.003);
    }
    reference_builds = false;
    night(95);
    EXPECT_EQ(lab.row().basis, Basis::history);
    EXPECT_EQ(lab.check().outcome, Outcome::passed);
    night(105);
    night(105);
    EXPECT_EQ(lab.check().outcome, Outcome::regressed);
}

TEST(PairedStart, IsTheNightBeforeAnOpenRegressionOfHistoryAdd) {
    Lab lab;
    lab.add_around(100, 15);
    lab.add_around(110, 4);
    HistoryStore store(lab.path(), HistoryAccess::read);
    EXPECT_EQ(references_of(store.timeline("lab")).at({"sort"}).commit, "c14");
}

TEST(NightAttempts, GoOnUntilTwoAgreeOnAChange) {
    using enum AttemptSays;
    const auto outcome = [](const std::vector<AttemptSays>& would_say) {
        std::size_t made = 1;
        while (needs_another_attempt(std::span(would_say).first(made), false)) {
            ++made;
        }
        return std::pair(made, would_say.at(standing_attempt(std::span(would_say).first(made))));
    };
    const auto after = [](std::size_t made, AttemptSays says) { return std::pair(made, says); };
    EXPECT_EQ(outcome({same}), after(1, same));
    EXPECT_EQ(outcome({certain}), after(1, certain));
    EXPECT_EQ(outcome({unclear, same}), after(2, same));
    EXPECT_EQ(outcome({worse, worse}), after(2, worse));
    EXPECT_EQ(outcome({worse, same, same}), after(3, same));
    EXPECT_EQ(outcome({worse, same, worse}), after(3, worse));
    EXPECT_EQ(outcome({worse, same, unclear}), after(3, unclear));
    EXPECT_EQ(outcome({worse, unclear, same}), after(3, unclear));
    EXPECT_EQ(outcome({worse, unclear, unclear}), after(3, worse));
    EXPECT_EQ(outcome({better, same}), after(2, same));
}

// The most that a night can hold: every benchmark needed all its runs, with a PMU, and has a long profile.
TEST(PairedStorage, TakesUnderFifteenKilobytesForEachProfiledBenchmark) {
    constexpr int benchmarks = 20;
    std::mt19937_64 random(1);
    const auto column_of = [&](const std::string& metric, std::size_t runs) {
        Column column(metric);
        while (column.size() < runs) {
            const std::uint64_t time = random() % 1'000'000'000 + 1;
            column.add(metric.ends_with("time") ? Reading::of(static_cast<double>(time) / 1e9)
                                                : Reading::counted(static_cast<double>(time), time, time));
        }
        return column;
    };
    Result result;
    PairedNight night;
    for (int i = 0; i < benchmarks; ++i) {
        Series& series = result.series.emplace_back(Series{{fmt::format("a-benchmark-with-a-name-{}", i)}});
        PairedSeries& pair = night.series.emplace_back(PairedSeries{series.key, std::string(40, 'a')});
        for (const char* metric :
             {"wall-time", "cpu-time", "user-time", "system-time", "max-rss", "page-faults", "context-switches",
              "cycles", "instructions", "branches", "branch-misses", "cache-references", "cache-misses"}) {
            series.columns.push_back(column_of(metric, i % 2 == 0 ? 45 : 150));
            pair.rows.push_back({.metric = metric,
                                 .unit = "seconds",
                                 .baseline = {nullptr, 0.1, 0.1},
                                 .candidate = {nullptr, 0.1, 0.1},
                                 .ratio = 0.1,
                                 .low = 0.1,
                                 .high = 0.1,
                                 .confidence = 0.1,
                                 .threshold = 0.1});
        }
        for (int function = 0; function < 200; ++function) {
            series.profile.functions.push_back(
                {{"app", fmt::format("function_{}_{}", i, function)}, {.columns = {column_of("cpu-time", 3)}}});
        }
    }
    const auto total = [](const Series& series) {
        double sum = 0;
        for (const ProfiledFunction& function : series.profile.functions) {
            sum += condense(function.runs.columns.at(0)).mean.value_or(0);
        }
        return sum;
    };
    summarize_runs(result);
    const Lab lab;
    std::uintmax_t before = 0;
    for (int day = 0; day < 2; ++day) {
        before = day == 0 ? 0 : std::filesystem::file_size(lab.path());
        HistoryStore store(lab.path(), HistoryAccess::create);
        store.add_paired(Lab::dated(result, day), night);
        store.commit();
    }
    EXPECT_LT(std::filesystem::file_size(lab.path()) - before, benchmarks * 15'000U);
    const Series back = HistoryStore(lab.path(), HistoryAccess::read).result(2).series.at(3);
    EXPECT_EQ(back.profile.functions.size(), 101U);
    EXPECT_NEAR(total(back), total(result.series[3]), 1e-9);
    EXPECT_EQ(back.columns, result.series[3].columns);
}

} // namespace
} // namespace pmubench::test
