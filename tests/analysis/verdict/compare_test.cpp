#include "analysis/stats/summary.h"
#include "analysis/verdict/compare.h"
#include "tests/analysis/verdict/verdict_support.h"

namespace pmubench::test {
namespace {

Series timed_series(const std::string& name, double seconds) {
    return series_of(name, {{"wall-time", runs_around(seconds)}});
}

Result counted_and_timed(double instructions, double seconds) {
    return result_of({series_of("a", {{"instructions", runs_around(instructions)},
                                      {"cpu-time", runs_around(seconds)},
                                      {"branches", runs_around(instructions / 5)}})});
}

TEST(GatePolicy, AppliesEachBenchmarksOwnThreshold) {
    const GateOptions options{.file_thresholds = {{.change = 0.5},
                                                  {.benchmark = "A*", .change = 0.02},
                                                  {.benchmark = "B", .change = 0.1},
                                                  {.benchmark = "C", .change = 0}}};
    const Judged judged = judge(result_of({timed_series("A", 1), timed_series("B", 1)}),
                                result_of({timed_series("A", 1.05), timed_series("B", 1.05)}), options);
    EXPECT_EQ(judged.verdict("wall-time", "A"), Verdict::regressed);
    EXPECT_EQ(judged.verdict("wall-time", "B"), Verdict::unchanged);
    EXPECT_EQ(judged.count_notes("unused-threshold"), 1U);
}

TEST(GatePolicy, FlagsASmallChangeOnlyWhereTheNoiseAllows) {
    const auto verdict = [](double noise) {
        return judge_runs("instructions", runs_around(1e6, noise), runs_around(1.01e6, noise),
                          {.thresholds = {{.change = 0.005}}})
            .verdict("instructions");
    };
    EXPECT_EQ(verdict(0.0005), Verdict::regressed);
    EXPECT_EQ(verdict(0.03), Verdict::inconclusive);
}

TEST(GatePolicy, KnowsThatHigherIpcIsBetter) {
    const Judged judged = judge_runs("ipc", runs_around(2), runs_around(1), {.gates = {"ipc"}});
    EXPECT_EQ(judged.outcome(), Outcome::regressed);
}

TEST(GatePolicy, GatesOtherMetricsOnlyWhenNoDefaultIsPresent) {
    EXPECT_FALSE(judge(counted_and_timed(1e6, 1), counted_and_timed(1e6, 1)).row("branches").gated);
    EXPECT_TRUE(judge_runs("branches", {1}, {1}).row("branches").gated);
}

TEST(GatePolicy, ADefaultGateThatCannotBeComparedLeavesTheOthersGated) {
    Result before = result_of({series_of("a", {{"page-faults", {1000}}})});
    Result after = result_of({series_of("a", {{"page-faults", {9000}}})});
    EXPECT_EQ(judge(before, result_of({series_of("a", {{"page-faults", {9000}}, {"task-clock", {1}}})})).outcome(),
              Outcome::regressed);
    for (Result* side : {&before, &after}) {
        side->series[0].column("instructions").add(Reading::absent(Missing::unsupported));
    }
    EXPECT_EQ(judge(before, after).outcome(), Outcome::regressed);
    EXPECT_EQ(judge(before, before).outcome(), Outcome::passed);
}

TEST(GatePolicy, TakesADirectionFromWhicheverSideStatesIt) {
    Result high = result_of({series_of("a", {{"points", {100}}})});
    const Result low = result_of({series_of("a", {{"points", {50}}})});
    high.metrics["points"].better = Better::higher;
    EXPECT_EQ(judge(high, low).verdict("points"), Verdict::regressed);
    EXPECT_EQ(judge(low, high).verdict("points"), Verdict::improved);
}

TEST(CompareResults, NeverComparesDifferentUnits) {
    Result before = result_of({series_of("a", {{"rate", {100}}})});
    Result after = before;
    before.metrics["rate"].unit = "GB/s";
    after.metrics["rate"].unit = "MB/s";
    const Judged judged = judge(before, after);
    EXPECT_EQ(judged.outcome(), Outcome::inconclusive);
    EXPECT_FALSE(judged.row("rate").ratio);
    EXPECT_TRUE(contains(judged.row("rate").remark, "the baseline is in GB/s, the candidate in MB/s"));
}

TEST(GatePolicy, SaysThatAThresholdIsNoGate) {
    const Result result = counted_and_timed(1e6, 1);
    GateOptions options{.thresholds = {{.metric = "branches", .change = 0.03}}};
    EXPECT_EQ(judge(result, result, options).count_notes("threshold-not-gated"), 1U);
    options.gates = {"branches"};
    EXPECT_EQ(judge(result, result, options).count_notes("threshold-not-gated"), 0U);
}

TEST(GatePolicy, ForgivesMoreInstructionsInLessTime) {
    const Result before = counted_and_timed(1e6, 1);
    EXPECT_EQ(judge(before, counted_and_timed(2e6, 0.5)).outcome(), Outcome::passed);
    EXPECT_EQ(judge(before, counted_and_timed(2e6, 0.5), {.gates = {"instructions"}}).outcome(), Outcome::regressed);
    EXPECT_EQ(judge(before, counted_and_timed(2e6, 0.99)).outcome(), Outcome::regressed);
}

TEST(GatePolicy, RefusesUnknownMetrics) {
    const Result result = counted_and_timed(1e6, 1);
    EXPECT_TRUE(contains(error_of([&] { judge(result, result, {.gates = {"cpu-tim"}}); }), "did you mean 'cpu-time'"));
    EXPECT_TRUE(contains(error_of([&] { judge(result, result, {.thresholds = {{.metric = "x"}}}); }), "--threshold"));
    EXPECT_TRUE(contains(error_of([&] { judge(result, result, {.min_changes = {{"x", 1}}}); }), "--min-change"));
}

TEST(GatePolicy, RaisesAThresholdToThreeTimesTheKnownVariability) {
    const GateOptions options{.variability = {{{"a", ""}, {{"sample_variation", 0.04}, {"size_variation", 0.5}}}}};
    const Judged judged = judge_runs("sample", {100}, {110}, options);
    EXPECT_DOUBLE_EQ(*judged.row("sample").threshold, 0.12);
    EXPECT_EQ(judged.verdict("sample"), Verdict::unchanged);
}

TEST(CompareResults, LeavesARemovedBenchmarkOutOfTheMeanButNotOutOfTheGate) {
    const Judged judged =
        judge(result_of({timed_series("A", 100), timed_series("B", 10000)}), result_of({timed_series("A", 100)}));
    EXPECT_EQ(judged.comparison.geomean.at("wall-time"), 1);
    EXPECT_EQ(judged.verdict("wall-time", "B"), Verdict::removed);
    EXPECT_EQ(exit_code(judged.outcome(), {}), ExitCode::inconclusive);
    EXPECT_EQ(exit_code(judged.outcome(), {.allow_inconclusive = true}), ExitCode::passed);
}

TEST(CompareResults, PassesAnAddedBenchmark) {
    const Judged judged =
        judge(result_of({timed_series("A", 1)}), result_of({timed_series("B", 1), timed_series("A", 1)}));
    EXPECT_EQ(judged.verdict("wall-time", "B"), Verdict::added);
    EXPECT_EQ(judged.outcome(), Outcome::passed);
}

TEST(CompareResults, PairsLoneBenchmarksWhateverTheirNames) {
    const Judged judged = judge(result_of({series_of("gzip -1", {{"size", {1}}}, {{"level", "1"}})}),
                                result_of({series_of("gzip -9", {{"size", {2}}}, {{"level", "9"}})}));
    EXPECT_EQ(judged.row("size").ratio, 2);
    EXPECT_EQ(judged.count_notes("name-differs"), 1U);
    EXPECT_EQ(judge_runs("size", {1}, {2}).count_notes("name-differs"), 0U);
}

TEST(CompareResults, NeverPassesAGateThatHasNoValues) {
    Result lacking = counted_and_timed(1e6, 1);
    lacking.series[0].columns[0] = Column("instructions");
    lacking.series[0].columns[0].add(Reading::absent(Missing::unsupported));
    const Result whole = counted_and_timed(1e6, 1);
    const GateOptions named{.gates = {"instructions"}};
    const Judged gone = judge(whole, lacking);
    EXPECT_EQ(gone.row("instructions").missing, Missing::unsupported);
    EXPECT_EQ(gone.outcome(), Outcome::inconclusive);
    EXPECT_EQ(judge(lacking, lacking).outcome(), Outcome::passed);
    EXPECT_EQ(judge(lacking, lacking, named).outcome(), Outcome::inconclusive);
    EXPECT_EQ(judge(lacking, whole, named).count_notes("nothing-compared"), 1U);
}

TEST(CompareResults, MatchesSpellingsButNotPrivilegeLevels) {
    const auto against = [](const std::string& before, const std::string& after) {
        return judge(result_of({series_of("a", {{before, {100}}})}), result_of({series_of("a", {{after, {200}}})}));
    };
    EXPECT_EQ(against("instructions:u", "cpu_core/instructions:u/").outcome(), Outcome::regressed);
    EXPECT_EQ(against("instructions:u", "cpu_core/instructions/u").outcome(), Outcome::regressed);
    EXPECT_EQ(against("cycles:u", "cpu-cycles:u").outcome(), Outcome::regressed);
    EXPECT_EQ(against("cycles", "cpu-cycles:u").count_notes("event-mismatch"), 1U);
    EXPECT_EQ(against("cpu_atom/instructions/", "cpu_core/instructions/").count_notes("event-mismatch"), 1U);
    const Judged narrowed = against("instructions", "instructions:u");
    EXPECT_EQ(narrowed.count_notes("event-mismatch"), 1U);
    EXPECT_EQ(narrowed.outcome(), Outcome::inconclusive);
}

TEST(CompareResults, JudgesStates) {
    const auto verdict = [](State before, State after) {
        return judge(result_of({with_states(series_of("a", {}), {before})}),
                     result_of({with_states(series_of("a", {}), {after})}))
            .verdict("exec-status");
    };
    EXPECT_EQ(verdict(State::pass, State::fail), Verdict::regressed);
    EXPECT_EQ(verdict(State::fail, State::pass), Verdict::improved);
    EXPECT_EQ(verdict(State::pass, State::xfail), Verdict::unchanged);
    EXPECT_EQ(verdict(State::xfail, State::fail), Verdict::regressed);
}

TEST(CompareResults, ReportsACrashOnceAndKeepsTheOtherBenchmarks) {
    Series crashed = with_states(series_of("B", {}), {State::fail});
    crashed.column("wall-time").add(Reading::absent(Missing::failed));
    const Result before = result_of({timed_series("A", 1), with_states(timed_series("B", 1), {State::pass})});
    Result after = result_of({timed_series("A", 1), crashed});
    const Judged judged = judge(before, after, {.gates = {"wall-time"}});
    EXPECT_EQ(judged.comparison.rows.size(), 2U);
    EXPECT_EQ(judged.outcome(), Outcome::regressed);
    EXPECT_EQ(judge(after, after).outcome(), Outcome::failed);
    after.context.source = "llvm";
    EXPECT_EQ(judge(after, after).outcome(), Outcome::passed);
}

TEST(CompareResults, FailsOnAnImportedFailureThatIsNew) {
    const auto outcome = [](const Series& before, const Series& after) {
        Result candidate = result_of({timed_series("A", 1), after});
        candidate.context.source = "llvm";
        return judge(result_of({timed_series("A", 1), before}), candidate).outcome();
    };
    const Series unbuilt = with_states(series_of("B", {}), {State::fail}, "compile-status");
    const Series built = with_states(series_of("B", {}), {State::pass}, "compile-status");
    EXPECT_EQ(outcome(timed_series("C", 1), with_states(built, {State::fail})), Outcome::failed);
    EXPECT_EQ(outcome(timed_series("B", 1), unbuilt), Outcome::failed);
    EXPECT_EQ(outcome(unbuilt, with_states(built, {State::fail})), Outcome::passed);
    EXPECT_EQ(outcome(built, with_states(built, {State::xfail})), Outcome::passed);
}

TEST(CompareResults, FailsWhenTheCandidateCouldNotCountANamedEvent) {
    const Result whole = counted_and_timed(1e6, 1);
    Result lacking = whole;
    lacking.notes.push_back({event_unavailable_code, "cycles cannot be counted"});
    EXPECT_EQ(judge(whole, lacking).outcome(), Outcome::failed);
    EXPECT_EQ(judge(lacking, whole).outcome(), Outcome::passed);
}

TEST(CompareResults, SelectNeverHidesAReasonToFail) {
    const Judged judged = judge(counted_and_timed(1e6, 1), counted_and_timed(1e6, 2), {.selection = {"branches"}});
    ASSERT_EQ(judged.comparison.rows.size(), 2U);
    EXPECT_EQ(judged.verdict("cpu-time"), Verdict::regressed);
    EXPECT_EQ(judged.outcome(), Outcome::regressed);
}

TEST(CompareResults, NotesADifferentMachine) {
    Result before = counted_and_timed(1e6, 1);
    Result after = before;
    before.context = {.machine = "old", .cpu = "old", .kernel = "6.1", .privilege = "user"};
    after.context = {.machine = "new", .cpu = "new", .kernel = "6.8", .privilege = "kernel"};
    const Judged judged = judge(before, after);
    for (const char* code : {"cpu-differs", "kernel-differs", "privilege-differs"}) {
        EXPECT_EQ(judged.count_notes(code), 1U) << code;
    }
}

TEST(CompareByName, PairsNamesAndFailsOnlyWhenAskedTo) {
    const Result result =
        result_of({timed_series("native/gzip", 1), timed_series("rio/gzip", 2), timed_series("rio/mcf", 9)});
    const Comparison factors = compare_by_name(result, "rio", "native", {});
    ASSERT_EQ(factors.rows.size(), 1U);
    EXPECT_EQ(factors.rows[0].ratio, 2);
    EXPECT_EQ(factors.notes.at(0).code.text(), "unpaired");
    EXPECT_EQ(factors.outcome, Outcome::passed);
    EXPECT_EQ(compare_by_name(result, "rio", "native", {.thresholds = {{.change = 0.5}}}).outcome, Outcome::regressed);
    EXPECT_EQ(compare_by_name(result, "rio", "native", {.gates = {"wall-time"}}).outcome, Outcome::regressed);
    EXPECT_TRUE(contains(error_of([&] { compare_by_name(result, "pin", "native", {}); }), "no two benchmarks"));
}

} // namespace
} // namespace pmubench::test
