#include "tests/analysis/verdict/verdict_support.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pmubench::test {
namespace {

// Ten runs of one second, of which the first `lacking` have no value.
Result ten_runs_lacking(std::size_t lacking, Missing why) {
    Series series = series_of("a", {});
    for (std::size_t run = 0; run < 10; ++run) {
        series.column("wall-time").add(run < lacking ? Reading::absent(why) : Reading::of(1.0));
    }
    return result_of({series});
}

std::vector<double> with_one_run_of(std::vector<double> runs, double value) {
    runs.front() = value;
    return runs;
}

Result timed_and_counted(std::vector<Note> notes = {}) {
    Series series = series_of("a", {{"wall-time", runs_around(1)}, {"cpu-time", runs_around(1)}, {"size", {100}}});
    for (const double count : runs_around(1e6)) {
        series.column("instructions").add(Reading::counted(count, 1000, 1000));
    }
    Result result = result_of({series});
    result.notes = std::move(notes);
    return result;
}

std::vector<std::string> doubted_metrics(const Judged& judged) {
    std::vector<std::string> names;
    for (const ComparisonRow& row : judged.comparison.rows) {
        if (row.doubted) {
            names.push_back(row.metric);
        }
    }
    return names;
}

TEST(Evidence, FailedReadingsAreFailedRuns) {
    const auto outcome = [](std::size_t before, std::size_t after) {
        return judge(ten_runs_lacking(before, Missing::failed), ten_runs_lacking(after, Missing::failed)).outcome();
    };
    EXPECT_EQ(outcome(0, 9), Outcome::regressed);
    EXPECT_EQ(outcome(0, 10), Outcome::regressed);
    EXPECT_EQ(outcome(1, 9), Outcome::regressed);
    EXPECT_EQ(outcome(1, 2), Outcome::passed);
    EXPECT_EQ(outcome(8, 9), Outcome::inconclusive);
    EXPECT_EQ(outcome(9, 10), Outcome::inconclusive);
    EXPECT_EQ(outcome(10, 10), Outcome::inconclusive);
    EXPECT_EQ(outcome(10, 0), Outcome::passed);
}

TEST(Evidence, ASideThatFailsFarMoreOftenHasRegressed) {
    const auto failing = [](std::size_t failed, std::size_t runs) {
        std::vector<State> states(runs, State::pass);
        std::fill_n(states.begin(), failed, State::fail);
        return result_of({with_states(series_of("a", {}), states)});
    };
    const Judged judged = judge(failing(2, 100), failing(20, 100));
    EXPECT_EQ(judged.verdict("exec-status"), Verdict::regressed);
    EXPECT_EQ(judged.row("exec-status").remark, "20 of 100 runs fail, against 2 of 100");
    EXPECT_EQ(judge(failing(2, 100), failing(5, 100)).verdict("exec-status"), Verdict::unchanged);
    EXPECT_EQ(judge(failing(1, 3), failing(3, 3)).verdict("exec-status"), Verdict::regressed);
}

TEST(Evidence, MostRunsNeedAValueOnEachSide) {
    const Result whole = ten_runs_lacking(0, Missing::none);
    const Judged judged = judge(whole, ten_runs_lacking(9, Missing::not_counted));
    EXPECT_EQ(judged.outcome(), Outcome::inconclusive);
    EXPECT_TRUE(contains(judged.row("wall-time").remark, "only 1 of 10 runs"));
    EXPECT_EQ(judge(ten_runs_lacking(5, Missing::undefined), whole).outcome(), Outcome::inconclusive);
    EXPECT_EQ(judge(whole, ten_runs_lacking(2, Missing::undefined)).outcome(), Outcome::passed);
}

TEST(Evidence, WorkNeverTakesNoTimeOrLess) {
    for (const double impossible : {0.0, -1.0}) {
        const std::vector<double> all(10, impossible);
        EXPECT_EQ(judge_runs("wall-time", runs_around(1), all).outcome(), Outcome::inconclusive);
        EXPECT_EQ(judge_runs("wall-time", all, runs_around(1)).outcome(), Outcome::inconclusive);
        EXPECT_EQ(judge_runs("wall-time", all, all).outcome(), Outcome::inconclusive);
        EXPECT_TRUE(
            judge_runs("cycles", runs_around(1), with_one_run_of(runs_around(1), impossible)).row("cycles").doubted);
    }
    EXPECT_EQ(judge_runs("system-time", runs_around(1), std::vector<double>(10, 0)).outcome(), Outcome::passed);
}

TEST(Evidence, AProgramTooShortForTheClockIsNamedButHoldsNothingUp) {
    const Result log = result_of({series_of("tiny", {{"wall-time", {0}}}), series_of("long", {{"wall-time", {2}}})});
    const Judged judged = judge(log, log);
    EXPECT_EQ(judged.outcome(), Outcome::passed);
    ASSERT_EQ(judged.count_notes("not-judged"), 1U);
    EXPECT_EQ(judged.comparison.notes.back().benchmark, "tiny");
}

TEST(Evidence, TimesThatVanishBehindAnExpectedFailureAreListed) {
    Series gone = with_states(series_of("a", {}), {State::xfail});
    gone.column("wall-time").add(Reading::absent(Missing::failed));
    const Judged judged =
        judge(result_of({with_states(series_of("a", {{"wall-time", {1}}}), {State::pass})}), result_of({gone}));
    EXPECT_EQ(judged.verdict("wall-time"), Verdict::removed);
    EXPECT_EQ(judged.outcome(), Outcome::inconclusive);
}

TEST(Evidence, EachNoteUnderminesWhatTheTableSays) {
    using Names = std::vector<std::string>;
    const auto doubted_by = [](const Note& note) {
        return doubted_metrics(judge(timed_and_counted(), timed_and_counted({note})));
    };
    EXPECT_EQ(doubted_by({"work-cut-off", "", "a"}), (Names{"wall-time", "cpu-time", "instructions"}));
    EXPECT_EQ(doubted_by({"hook-not-counted"}), (Names{"cpu-time", "instructions"}));
    EXPECT_EQ(doubted_by({"cpu-time-incomplete"}), Names{"cpu-time"});
    EXPECT_EQ(doubted_by({"counters-detached"}), Names{"instructions"});
    EXPECT_EQ(doubted_by({"partly-counted", "", "a", "instructions"}), Names{"instructions"});
    EXPECT_EQ(doubted_by({"work-cut-off", "", "b"}), Names{});
    EXPECT_EQ(doubted_by(note_on({"a", {{"size", "1"}}}, "work-cut-off", "")), Names{});
    EXPECT_EQ(doubted_by({"lost-samples"}), Names{});
    EXPECT_EQ(doubted_by({"no-pmu"}), Names{});
}

TEST(Evidence, ADoubtAboutTheBaselineCountsToo) {
    const Judged judged = judge(timed_and_counted({{"work-cut-off"}}), timed_and_counted());
    EXPECT_EQ(judged.outcome(), Outcome::inconclusive);
    EXPECT_TRUE(contains(judged.row("wall-time").remark, "baseline: "));
}

TEST(Evidence, WhatBothSidesLeaveIdleIsNoDoubt) {
    const Result untidy = timed_and_counted({{"child-outlived", "", "a"}});
    EXPECT_EQ(judge(untidy, untidy).outcome(), Outcome::passed);
    EXPECT_EQ(judge(timed_and_counted(), untidy).outcome(), Outcome::inconclusive);

    Result paired = variants_of({untidy.series[0], untidy.series[0]});
    for (const Outcome expected : {Outcome::inconclusive, Outcome::passed}) {
        paired.notes.push_back(note_on(paired.series.at(paired.notes.size()).key, "child-outlived", ""));
        EXPECT_EQ(judge_sides(paired).outcome(), expected);
    }
}

TEST(Evidence, AnUnfinishedResultNeverPassesButMayRegress) {
    Result unfinished = timed_and_counted({{"not-measured", "", "b"}});
    EXPECT_EQ(judge(timed_and_counted(), unfinished).outcome(), Outcome::inconclusive);
    EXPECT_EQ(judge(unfinished, timed_and_counted()).outcome(), Outcome::inconclusive);
    unfinished.series[0].columns[0] = series_of("a", {{"wall-time", runs_around(2)}}).columns[0];
    EXPECT_EQ(judge(timed_and_counted(), unfinished).outcome(), Outcome::regressed);
}

TEST(Evidence, DoubtedRunsGiveNoOverheadFactorToPassOn) {
    const Series runs = series_of("a", {{"wall-time", runs_around(1)}});
    const Result whole = variants_of({runs, runs}, Design::Kind::overhead);
    Result cut = whole;
    cut.notes = {note_on(cut.series[1].key, "work-cut-off", "")};
    EXPECT_EQ(judge_sides(whole, {.max_overhead = 2}).outcome(), Outcome::passed);
    EXPECT_EQ(judge_sides(cut, {.max_overhead = 2}).outcome(), Outcome::inconclusive);
    EXPECT_EQ(judge(whole, cut).outcome(), Outcome::inconclusive);
}

TEST(Evidence, OneOutlierNeitherHidesASlowdownNorMakesOne) {
    const std::vector<double> steady(100, 0.001);
    const Judged hidden = judge_runs("wall-time", with_one_run_of(steady, 0.011), std::vector<double>(100, 0.0011));
    EXPECT_EQ(hidden.outcome(), Outcome::inconclusive);
    EXPECT_TRUE(contains(hidden.row("wall-time").remark, "but the typical run by +10.0%"));
    // t(0.995, 99) = 2.6264; the mean of 0.0011 has a standard error of 0.0001.
    EXPECT_NEAR(std::log(*hidden.row("wall-time").high), 2.6264 / 11, 1e-4);
    for (const char* metric : {"instructions", "size"}) {
        const std::vector<double> counts(100, 1000);
        EXPECT_EQ(judge_runs(metric, counts, with_one_run_of(counts, 11000)).verdict(metric), Verdict::inconclusive);
    }
}

TEST(Evidence, ABetterMeanDoesNotPassWhileTheTypicalRunIsWorse) {
    std::vector<double> fitful = runs_around(1000, 0.001, 100);
    std::fill_n(fitful.begin(), 40, 9000);
    EXPECT_EQ(judge_runs("branches", fitful, runs_around(1500, 0.001, 100)).verdict("branches"), Verdict::inconclusive);
}

TEST(Evidence, ABenchmarkWithoutTheGatedMetricIsNamed) {
    const Sandbox box;
    for (const int time : {1, 9}) {
        box.write(fmt::format("{}.csv", time),
                  fmt::format("benchmark,metric,value\na,instructions,100\nb,wall-time,{}\n", time));
    }
    const Finished done = box.pmubench({"compare", "1.csv", "9.csv", "--gate", "instructions"});
    EXPECT_EQ(done.status, 0);
    EXPECT_TRUE(contains(done.out, "b: not judged"));
    EXPECT_TRUE(contains(done.out, "nothing gated got worse in 1 of 2 benchmarks; 1 not judged"));
}

TEST(Evidence, ABenchmarkWithNoUsualGateIsGatedOnWhatItHas) {
    const auto side = [](double faults) {
        return result_of({series_of("a", {{"wall-time", {1}}}), series_of("b", {{"page-faults", {faults}}})});
    };
    EXPECT_EQ(judge(side(1000), side(2000)).outcome(), Outcome::regressed);
}

TEST(Evidence, AMetricWithoutADirectionFailsEitherWayWhenAsked) {
    const auto side = [](double chunks) {
        Result result = result_of({series_of("a", {{"chunks", {chunks}}})});
        result.metrics["chunks"].better = Better::neither;
        return result;
    };
    const GateOptions strict{.gates = {"chunks"}, .fail_on_change = true};
    EXPECT_EQ(judge(side(54), side(2), strict).outcome(), Outcome::regressed);
    EXPECT_EQ(judge(side(2), side(54), strict).outcome(), Outcome::regressed);
    EXPECT_EQ(judge(side(54), side(54), strict).outcome(), Outcome::passed);
    EXPECT_EQ(judge(side(54), side(2), {.gates = {"chunks"}}).count_notes("gate-without-direction"), 1U);
    EXPECT_EQ(judge(side(54), side(2)).outcome(), Outcome::inconclusive);
}

TEST(Evidence, AnAssumedDirectionIsNamed) {
    Result result = result_of({series_of("a", {{"widgets", {5}}})});
    EXPECT_EQ(judge(result, result).count_notes("direction-assumed"), 0U);
    result.metrics["widgets"].direction_assumed = true;
    EXPECT_EQ(judge(result, result).count_notes("direction-assumed"), 1U);
}

} // namespace
} // namespace pmubench::test
