#include "analysis/derive/derive.h"
#include "analysis/model/method.h"
#include "tests/analysis/history/lab.h"

#include <cmath>

namespace pmubench::test {
namespace {

Result night_with_state(State state, double seconds = 1) {
    Series series{.key = {"sort"}};
    series.column(metrics::exec_status).add(Reading::of(state));
    series.column(metrics::wall_time)
        .add(state == State::pass ? Reading::of(seconds) : Reading::absent(Missing::failed));
    return result_of({series});
}

Result night_of_benchmarks(const std::vector<double>& seconds) {
    Result result;
    for (const double value : seconds) {
        result.series.push_back(series_of("b" + std::to_string(result.series.size()), {{"wall-time", {value}}}));
    }
    return result;
}

TEST(HistoryRule, OneNightIsSuspectAndTwoAreARegression) {
    Lab lab;
    lab.add_around(100, 30);
    EXPECT_EQ(lab.verdict(), Verdict::unchanged);
    lab.add({110});
    EXPECT_EQ(lab.verdict(), Verdict::suspect);
    EXPECT_EQ(lab.check().outcome, Outcome::passed);
    lab.add({110});
    const ComparisonRow row = lab.row();
    EXPECT_EQ(row.verdict, Verdict::regressed);
    EXPECT_EQ(row.basis, Basis::history);
    EXPECT_EQ(row.baseline.value, 100);
    EXPECT_DOUBLE_EQ(row.ratio.value_or(0), 1.1);
    EXPECT_GT(row.low, 1);
    EXPECT_EQ(row.remark, "since commit c30 of 2026-01-31");
    EXPECT_EQ(lab.check().outcome, Outcome::regressed);
}

TEST(HistoryRule, OneNightFarOutIsInconclusiveUnlessItIsBetter) {
    Lab lab;
    lab.add_around(100, 30);
    EXPECT_EQ(lab.check(Lab::result(125)).outcome, Outcome::inconclusive);
    EXPECT_EQ(lab.check(Lab::result(119)).rows.at(0).verdict, Verdict::suspect);
    lab.add({50});
    EXPECT_EQ(lab.verdict(), Verdict::unchanged);
    lab.add({50});
    EXPECT_EQ(lab.verdict(), Verdict::improved);
}

TEST(HistoryRule, TheLimitIsThreeDeviationsAndIsShown) {
    Lab lab;
    for (int i = 0; i < 16; ++i) {
        lab.add({100, 104});
    }
    const double limit = std::expm1(3 * std::log(1.04) / 1.812);
    EXPECT_NEAR(lab.row().threshold.value_or(0), limit, 1e-12);
    EXPECT_EQ(lab.row().remark, "a change beyond 6.7% would have been seen");
    EXPECT_EQ(lab.check(Lab::result(102 * (1 + limit) - 0.01)).rows.at(0).verdict, Verdict::unchanged);
    EXPECT_EQ(lab.check(Lab::result(102 * (1 + limit) + 0.01)).rows.at(0).verdict, Verdict::suspect);

    // After a suspect night, one that falls a little short confirms it, and one that falls well short does not.
    lab.add({111});
    EXPECT_EQ(lab.check(Lab::result(108.3)).rows.at(0).verdict, Verdict::regressed);
    EXPECT_EQ(lab.check(Lab::result(107)).rows.at(0).verdict, Verdict::unchanged);
}

TEST(HistoryRule, NightsThatDifferAreNoiseHoweverTightEachIs) {
    Lab lab;
    for (const double level : {100, 113, 95, 110, 98, 112, 96, 109, 101, 114, 94, 111, 112}) {
        lab.add(result_of({series_of("sort", {{"wall-time", {level, level + 0.01, level - 0.01}}})}));
    }
    EXPECT_EQ(lab.verdict(), Verdict::unchanged);
}

TEST(HistoryRule, ASmallChangeShowsOnlyInAQuietSeries) {
    for (const double stray : {0.0005, 0.03}) {
        Lab lab;
        lab.add_around(100, 30, stray);
        lab.add_around(101, 2, stray);
        EXPECT_EQ(lab.verdict(0.005), stray < 0.01 ? Verdict::regressed : Verdict::unchanged);
        EXPECT_EQ(lab.verdict(), Verdict::unchanged);
    }
}

TEST(HistoryRule, ARegressionLastsUntilItIsFixedAtEveryThreshold) {
    Lab lab;
    lab.add_around(100, 30);
    lab.add_around(104, 60);
    lab.add_around(115, 60);
    const auto baseline_at = [&](double threshold) {
        return lab.row({.thresholds = {{.change = threshold}}}).baseline.value;
    };
    EXPECT_EQ(baseline_at(0.02), 100);
    EXPECT_EQ(baseline_at(0.06), 104);
    EXPECT_EQ(lab.verdict(0.06), Verdict::regressed);
    EXPECT_EQ(lab.verdict(0.12), Verdict::unchanged);
    EXPECT_EQ(lab.row({.min_changes = {{"wall-time", 16}}}).verdict, Verdict::unchanged);
    lab.add({104});
    EXPECT_EQ(lab.verdict(0.02), Verdict::regressed);
    EXPECT_EQ(lab.verdict(0.06), Verdict::unchanged);
    lab.add({100});
    EXPECT_EQ(lab.check().outcome, Outcome::passed);
}

TEST(HistoryRule, APinAcceptsALevelAndGuardsIt) {
    Lab lab;
    lab.add_around(100, 30);
    lab.add_around(110, 2);
    lab.pin_newest();
    EXPECT_EQ(lab.check().outcome, Outcome::passed);
    for (int night = 0; night < 13; ++night) {
        lab.add_around(110, 1);
        ASSERT_EQ(lab.verdict(), Verdict::unchanged) << night;
    }
    lab.pin(10);
    EXPECT_EQ(lab.verdict(), Verdict::regressed);
    lab.pin(std::nullopt);
    EXPECT_EQ(lab.verdict(), Verdict::regressed);
    lab.pin_newest();
    lab.add({121});
    EXPECT_EQ(lab.verdict(), Verdict::suspect);
    lab.add({121});
    EXPECT_EQ(lab.verdict(), Verdict::regressed);
    EXPECT_NEAR(lab.row().baseline.value.value_or(0), 110, 0.2);
}

TEST(HistoryRule, APinKeepsAGainButNotOneLuckyNight) {
    for (const int nights : {1, 2}) {
        Lab lab;
        lab.add_around(100, 30);
        lab.add_around(90, nights);
        lab.pin_newest();
        lab.add_around(100, 20);
        EXPECT_EQ(lab.verdict(), nights == 1 ? Verdict::unchanged : Verdict::regressed);
    }
}

TEST(HistoryRule, CreepIsANoteWithoutAPinAndARegressionWithOne) {
    Lab lab;
    lab.add_around(100, 15);
    std::vector<double> creeping(80);
    for (std::size_t night = 0; night < creeping.size(); ++night) {
        creeping[night] = 100 + 0.1 * static_cast<double>(night);
    }
    lab.add(creeping);
    EXPECT_EQ(lab.verdict(), Verdict::unchanged);
    EXPECT_EQ(notes_coded(lab.check(), "creep"), 1U);
    lab.pin(14);
    EXPECT_EQ(lab.verdict(), Verdict::regressed);
    EXPECT_NEAR(lab.row().ratio.value_or(0), 1.079, 0.002);
    lab.pin(90);
    EXPECT_EQ(lab.verdict(), Verdict::unchanged);
    EXPECT_EQ(notes_coded(lab.check(), "creep"), 0U);
}

TEST(HistoryRule, HigherCanBeBetter) {
    Lab lab;
    lab.add(std::vector(12, 2.0), "ipc");
    lab.add({1, 1, 1}, "ipc");
    EXPECT_EQ(lab.check({.gates = {"ipc"}}).outcome, Outcome::regressed);
}

TEST(HistoryRule, FromZeroTheDifferenceDecides) {
    Lab lab;
    lab.add({0, 1, 0, 0, 2, 0, 0, 1, 0, 0, 0, 0, 15, 15}, "context-switches");
    EXPECT_EQ(lab.verdict(), Verdict::unchanged);
    lab.add({500, 500}, "context-switches");
    EXPECT_EQ(lab.verdict(), Verdict::regressed);
    EXPECT_EQ(lab.row().ratio, std::nullopt);
    EXPECT_EQ(lab.row().difference, 500);
}

TEST(HistoryRule, ExactMetricsAreFlaggedOnTheFirstNightAndStayFlagged) {
    const auto identical = [](double count) {
        return result_of({series_of("sort", {{"branches", std::vector(5, count)}})});
    };
    Result size = Lab::result(1000, "size");
    Result larger = Lab::result(1030, "size");
    size.metrics["size"] = larger.metrics["size"] = {.unit = units::bytes, .exact = true};
    for (const auto& [before, after] : {std::pair(identical(1000), identical(1030)), std::pair(size, larger)}) {
        Lab lab;
        lab.add(before, 2);
        lab.add(after);
        EXPECT_EQ(lab.verdict(), Verdict::regressed);
        EXPECT_EQ(lab.row().basis, Basis::exact);
        lab.add(after, 50);
        EXPECT_EQ(lab.verdict(), Verdict::regressed);
        lab.add(before);
        EXPECT_EQ(lab.verdict(), Verdict::improved);
        lab.add(after);
        EXPECT_EQ(lab.verdict(), Verdict::regressed);
    }
}

TEST(HistoryRule, AFailureStaysFlaggedAndHidesNoSlowdown) {
    Lab lab;
    lab.add(night_with_state(State::pass), 12);
    lab.add(night_with_state(State::fail));
    EXPECT_EQ(lab.verdict(), Verdict::regressed);
    lab.add(night_with_state(State::fail), 60);
    const Comparison failing = lab.check();
    ASSERT_EQ(failing.rows.size(), 1U);
    EXPECT_EQ(failing.rows[0].baseline.state, State::pass);
    EXPECT_EQ(failing.outcome, Outcome::regressed);
    lab.pin_newest();
    lab.add(night_with_state(State::fail));
    EXPECT_EQ(lab.check().outcome, Outcome::passed);
    lab.add(night_with_state(State::pass, 1.1), 2);
    EXPECT_EQ(lab.check().rows.at(1).verdict, Verdict::regressed);
}

TEST(HistoryRule, ARemovedBenchmarkIsMissedUntilAPin) {
    Lab lab;
    lab.add(night_of_benchmarks({1, 2}), 12);
    lab.add(night_of_benchmarks({1}), 60);
    EXPECT_EQ(lab.check().rows.at(1).verdict, Verdict::removed);
    EXPECT_EQ(lab.check().outcome, Outcome::inconclusive);
    EXPECT_EQ(lab.check({}, {.includes = {"b0"}}).outcome, Outcome::passed);
    lab.pin_newest();
    lab.add(night_of_benchmarks({1}));
    EXPECT_EQ(lab.check().rows.size(), 1U);
    EXPECT_EQ(lab.check().outcome, Outcome::passed);
}

TEST(HistoryRule, IncludeKeepsThePastOfWhatItKeepsTonight) {
    const auto sized = [](double seconds) {
        return result_of(
            {series_of("sort", {{"wall-time", {seconds}}}, {{"size", "10"}}), series_of("grep", {{"wall-time", {1}}})});
    };
    Lab lab;
    lab.add(sized(1), 12);
    lab.add(sized(2), 2);
    EXPECT_EQ(lab.check({}, {.includes = {"^(sort|grep)$"}}).outcome, Outcome::regressed);
}

TEST(HistoryRule, AShortHistoryFallsBackOnSeparateRuns) {
    const auto runs = [](double level) {
        return result_of({series_of("sort", {{"wall-time", {level, level * 1.001, level * 0.999}}})});
    };
    Lab lab;
    lab.add(runs(1));
    EXPECT_EQ(lab.check().outcome, Outcome::passed);
    EXPECT_EQ(notes_coded(lab.check(), "new-machine"), 1U);
    lab.add(runs(1), 4);
    lab.add(runs(2));
    EXPECT_EQ(lab.row().basis, Basis::separate);
    EXPECT_EQ(lab.check().outcome, Outcome::regressed);
    lab.add(runs(2), 30);
    EXPECT_EQ(lab.check().outcome, Outcome::regressed);
    EXPECT_EQ(lab.row().baseline.value, 1);
}

TEST(HistoryRule, AnEarlyStepDoesNotPassForNoiseOnLaterNights) {
    Lab second, third;
    second.add({100, 200, 200});
    EXPECT_EQ(second.verdict(), Verdict::regressed);
    third.add({100, 100.2, 200, 200, 200});
    EXPECT_EQ(third.verdict(), Verdict::regressed);
}

TEST(HistoryRule, AStepInTheFirstNightsIsNotAbsorbed) {
    for (const int nights_before : {1, 2, 3}) {
        Lab lab;
        lab.add_around(100, nights_before);
        lab.add_around(nights_before == 1 ? 130 : 110, 40);
        EXPECT_EQ(lab.verdict(), Verdict::regressed) << nights_before;
        EXPECT_NEAR(lab.row().baseline.value.value_or(0), 100, 0.2);
    }
}

TEST(HistoryRule, EarlySingleValuesMustDwarfTheNoiseSoFar) {
    Lab quiet, noisy;
    quiet.add({100, 100.2, 110});
    EXPECT_EQ(quiet.verdict(), Verdict::regressed);
    quiet.add({110});
    EXPECT_EQ(quiet.verdict(), Verdict::regressed);
    noisy.add({100, 104, 97, 110});
    EXPECT_EQ(noisy.verdict(), Verdict::suspect);
    noisy.add({200});
    EXPECT_EQ(noisy.verdict(), Verdict::regressed);
}

TEST(HistoryRule, BuildTimeIsGated) {
    Lab lab;
    const auto built = [](double seconds) {
        return result_of({series_of("sort", {{"compile-time", {seconds}}, {"wall-time", {1}}})});
    };
    lab.add(built(10), 12);
    lab.add(built(12), 2);
    EXPECT_EQ(lab.check().outcome, Outcome::regressed);
    EXPECT_EQ(lab.check({.gates = {"wall-time"}}).outcome, Outcome::passed);
}

TEST(HistoryRule, NotesACommonShiftAndANewKernel) {
    Lab lab;
    Result night = night_of_benchmarks({1, 1, 1, 1});
    night.context.kernel = "6.1";
    lab.add(night, 12);
    EXPECT_EQ(lab.check().notes, std::vector<Note>{});
    EXPECT_EQ(notes_coded(lab.check(night_of_benchmarks({1.1, 1, 1, 1})), "machine-shift"), 0U);
    night = night_of_benchmarks({1.1, 1.1, 1.1, 1});
    night.context.kernel = "6.8";
    lab.add(night, 2);
    EXPECT_EQ(notes_coded(lab.check(), "machine-shift"), 1U);
    EXPECT_EQ(notes_coded(lab.check(), "kernel-differs"), 1U);
}

TEST(HistoryRule, ANewFormulaIsJudgedOverAllStoredNights) {
    const auto counts = [](double misses) {
        return result_of({series_of("sort", {{"misses", {misses}}, {"loads", {1000}}})});
    };
    Lab lab;
    lab.add(counts(100), 12);
    lab.add(counts(120), 50);
    const Comparison comparison =
        lab.check({.gates = {"rate"}, .selection = {"rate"}}, {.definitions = {parse_definition("rate=misses/loads")}});
    EXPECT_EQ(comparison.rows.at(0).verdict, Verdict::regressed);
    EXPECT_DOUBLE_EQ(comparison.rows.at(0).baseline.value.value_or(0), 0.1);
}

TEST(HistoryRule, AnotherUnitIsNeverCompared) {
    Lab lab;
    lab.add(std::vector(12, 1.0), "latency");
    Result ticks = Lab::result(1000, "latency");
    ticks.metrics["latency"] = {.unit = "ticks"};
    lab.add(ticks);
    EXPECT_EQ(lab.check().rows.size(), 1U);
    EXPECT_EQ(lab.verdict(), Verdict::inconclusive);
    EXPECT_EQ(notes_coded(lab.check(), "history-restarted"), 1U);
}

TEST(HistoryRule, RegionsHaveAHistoryOfTheirOwn) {
    const auto in_regions = [](State state, double seconds) {
        Result result = night_with_state(state, seconds);
        result.context.details[regions_detail] = "true";
        return result;
    };
    Lab lab;
    lab.add(night_with_state(State::pass, 10), 12);
    EXPECT_EQ(lab.check(in_regions(State::fail, 1)).outcome, Outcome::regressed);
    lab.add(in_regions(State::pass, 1));
    EXPECT_EQ(lab.check().outcome, Outcome::inconclusive);
    EXPECT_EQ(notes_coded(lab.check(), "history-restarted"), 1U);
    lab.add(in_regions(State::pass, 1));
    EXPECT_EQ(lab.check().outcome, Outcome::passed);
    lab.add(in_regions(State::pass, 2));
    EXPECT_EQ(lab.check().outcome, Outcome::regressed);
}

TEST(HistoryRule, EachPartOfANightKeepsItsMethod) {
    const Lab lab;
    for (int night = 0; night < 2; ++night) {
        Result part = Lab::dated(night_of_benchmarks({1}), night);
        part.context.details[regions_detail] = "true";
        lab.store({Lab::dated(Lab::result(1), night), part});
    }
    EXPECT_EQ(lab.check().rows.size(), 2U);
    EXPECT_EQ(lab.check().outcome, Outcome::passed);
}

TEST(HistoryRule, AnImportedFailureIsNewOnlyAfterTheFirstNight) {
    Result failing = night_with_state(State::fail);
    failing.context.source = "llvm";
    Lab lab;
    lab.add(failing);
    EXPECT_EQ(lab.check().outcome, Outcome::passed);
    failing.series.push_back(failing.series.front());
    failing.series.back().key.benchmark = "zip";
    lab.add(failing);
    EXPECT_EQ(lab.check().outcome, Outcome::failed);
}

TEST(HistoryRule, OfInstrumentedRunsTheOverheadIsFollowed) {
    const auto wrapped = [](double native, double tool) {
        Result result = result_of({series_of("sort", {{"wall-time", std::vector(3, native)}}, {{"variant", "native"}}),
                                   series_of("sort", {{"wall-time", std::vector(3, tool)}}, {{"variant", "tool"}})});
        result.design = {Design::Kind::overhead, {"native", "tool"}};
        return result;
    };
    Lab lab;
    lab.add(wrapped(10, 15), 12);
    lab.add(wrapped(20, 30), 2);
    EXPECT_EQ(lab.verdict(), Verdict::unchanged);
    lab.add(wrapped(10, 18), 2);
    EXPECT_EQ(lab.verdict(), Verdict::regressed);
    EXPECT_NEAR(lab.row().ratio.value_or(0), 1.2, 1e-9);
}

} // namespace
} // namespace pmubench::test
