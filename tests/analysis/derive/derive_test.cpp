#include "analysis/derive/derive.h"
#include "analysis/io/read.h"
#include "analysis/stats/statistics.h"
#include "tests/support/support.h"

#include <algorithm>

namespace pmubench::test {
namespace {

Result derived_from(Series series, const std::vector<std::string>& texts = {}) {
    Result result = result_of({std::move(series)});
    std::vector<Definition> definitions(texts.size());
    std::transform(texts.begin(), texts.end(), definitions.begin(), parse_definition);
    derive(result, definitions);
    return result;
}

Statistics derived_figures(const Result& result, const std::string& metric) {
    const Column* column = result.series.at(0).find(metric);
    return column != nullptr ? condense(*column) : Statistics{};
}

std::vector<std::string> derive_note_codes(const Result& result) {
    std::vector<std::string> codes;
    for (const Note& note : result.notes) {
        codes.emplace_back(note.code.text());
    }
    return codes;
}

TEST(Derive, WorksRunByRunAndTakesTheLowestMultiplexRatio) {
    Series series = series_of("b", {{"instructions", {200, 400, 600}}});
    for (const double cycles : {100, 200, 300}) {
        series.column("cycles").add(Reading::counted(0.4 * cycles, 1000, 400));
    }
    const Statistics ipc = derived_figures(derived_from(series), "ipc");
    EXPECT_DOUBLE_EQ(ipc.mean.value_or(0), 2);
    EXPECT_EQ(ipc.stddev, 0);
    EXPECT_DOUBLE_EQ(ipc.multiplex.value_or(0), 0.4);
}

TEST(Derive, TheMeanOfAMultiplexedRatioComesFromPooledInputs) {
    // The group saw a quick phase in one run and a slow one in the other: 1000 instructions in 1000 cycles.
    Series series{{"b"}};
    for (const double instructions : {900, 100}) {
        series.column("instructions").add(Reading::counted(instructions, 1000, 500));
        series.column("cycles").add(Reading::counted(1000 - instructions, 1000, 500));
    }
    const Statistics ipc = derived_figures(derived_from(series), "ipc");
    EXPECT_DOUBLE_EQ(ipc.mean.value_or(0), 1);
    EXPECT_DOUBLE_EQ(ipc.max.value_or(0), 9);
    EXPECT_LT(ipc.low, ipc.mean);
}

TEST(Derive, PropagatesErrorsOfSummaries) {
    Series series{{"b"}};
    series.column("instructions").reported = Reported{.mean = 200, .n = 9, .stddev = 6};
    series.column("cycles").reported = Reported{.mean = 100, .n = 5, .stddev = 4, .multiplex = 0.5};
    const Statistics ipc = derived_figures(derived_from(series), "ipc");
    EXPECT_EQ(ipc.mean, 2);
    EXPECT_NEAR(ipc.stddev.value_or(0), 0.1, 1e-8);
    EXPECT_EQ(ipc.n, 5U);
    EXPECT_EQ(ipc.multiplex, 0.5);

    series.column("instructions").reported = Reported{.mean = 200, .stddev = 3};
    const Statistics sum = derived_figures(derived_from(series, {"sum=instructions+cycles"}), "sum");
    EXPECT_NEAR(sum.stddev.value_or(0), 5, 1e-6);
    EXPECT_EQ(sum.n, std::nullopt);
}

TEST(Derive, InputsThatShareNoRunAreTakenAsSummaries) {
    Series series{{"b"}};
    series.column("instructions").add(Reading::counted(300, 10, 10));
    series.column("instructions").add(Reading::counted(0, 10, 0));
    series.column("cycles").add(Reading::counted(0, 10, 0));
    series.column("cycles").add(Reading::counted(100, 10, 10));
    const Statistics ipc = derived_figures(derived_from(series), "ipc");
    EXPECT_EQ(ipc.mean, 3);
    EXPECT_EQ(ipc.stddev, std::nullopt);
    EXPECT_EQ(ipc.multiplex, 0.5);
}

TEST(Derive, AMissingInputKeepsItsReason) {
    Series series = series_of("b", {{"instructions", {1, 2}}});
    series.column("cycles").add(Reading::absent(Missing::not_permitted));
    series.column("cycles").add(Reading::absent(Missing::not_permitted));
    const Result result = derived_from(series);
    EXPECT_EQ(derived_figures(result, "ipc").missing, Missing::not_permitted);
    ASSERT_EQ(derive_note_codes(result), std::vector<std::string>{"unreferenced"});
    EXPECT_TRUE(contains(result.notes[0].message, "could read instructions,"));
}

TEST(Derive, AZeroDivisorIsUndefinedAndNotedOnce) {
    const Series series = series_of("b", {{"instructions", {5, 6}}, {"cycles", {0, 0}}});
    Result result = result_of({series, series});
    result.series[1].key.benchmark = "c";
    derive(result);
    EXPECT_EQ(derived_figures(result, "ipc").missing, Missing::undefined);
    ASSERT_EQ(derive_note_codes(result), std::vector<std::string>{"zero-count"});
    EXPECT_TRUE(contains(result.notes[0].message, "b and 1 more"));
}

TEST(Derive, AnImpossibleShareIsShownAndNoted) {
    const Result result = derived_from(series_of("b", {{"cache-misses", {120}}, {"cache-references", {100}}}));
    EXPECT_EQ(derived_figures(result, "cache-miss-rate").mean, 1.2);
    EXPECT_EQ(derive_note_codes(result), std::vector<std::string>{"mismeasured"});
    EXPECT_TRUE(derived_from(series_of("b", {{"cache-misses", {104}}, {"cache-references", {100}}})).notes.empty());
}

TEST(Derive, StandardRatiosFindTheirInputsUnderOtherSpellings) {
    const auto ipc_of = [](const char* instructions, const char* cycles) {
        return derived_figures(derived_from(series_of("b", {{instructions, {6}}, {cycles, {2}}})), "ipc").mean;
    };
    EXPECT_EQ(ipc_of("instructions:u", "cycles:u"), 3);
    EXPECT_EQ(ipc_of("cpu_core/instructions:u/", "cpu_core/cycles/u"), 3);
    EXPECT_EQ(ipc_of("instructions", "cpu-cycles"), 3);
    EXPECT_EQ(ipc_of("instructions:k", "cycles:u"), std::nullopt);
}

TEST(Derive, LeavesAMeasuredColumnAlone) {
    const Series series = series_of("b", {{"instructions", {6}}, {"cycles", {2}}, {"ipc", {7}}});
    EXPECT_EQ(derived_figures(derived_from(series), "ipc").mean, 7);
    EXPECT_TRUE(contains(error_of([&] { derived_from(series, {"cycles=2*instructions"}); }), "a measured metric"));
}

TEST(Derive, DefinitionsMayReadEachOtherInAnyOrder) {
    const Series series = series_of("b", {{"user-time", {1, 2}}, {"system-time", {3, 6}}, {"page-faults:u", {8, 8}}});
    const Result result = derived_from(series, {"rate:higher = page-faults/busy", "busy=user-time+system-time"});
    EXPECT_EQ(result.series[0].find("rate")->values(), (std::vector<double>{2, 1}));
    EXPECT_EQ(result.info("rate").better, Better::higher);
    EXPECT_EQ(result.info("rate").unit, "ratio");
    EXPECT_EQ(result.info("busy").unit, "seconds");
}

TEST(Derive, RefusesBadDefinitions) {
    const auto error_for = [](const std::vector<std::string>& texts) {
        return error_of([&] { derived_from(series_of("b", {{"cycles", {1}}}), texts); });
    };
    EXPECT_TRUE(contains(error_for({"x=cycels"}), "did you mean 'cycles'?"));
    EXPECT_TRUE(contains(error_for({"x=y+1", "y=x*cycles"}), "x -> y -> x"));
    EXPECT_TRUE(contains(error_for({"x=5"}), "reads no metric"));
    EXPECT_TRUE(contains(error_for({"cycles"}), "is not NAME=FORMULA"));
    EXPECT_TRUE(contains(error_for({"x:bigger=cycles"}), "unknown trait 'bigger'"));
}

TEST(Derive, SaysWhenAFormulaAppliesToNothing) {
    const Result result = derived_from(series_of("b", {{"cycles:u", {1}}, {"cycles:k", {1}}}), {"x=2*cycles"});
    EXPECT_EQ(derive_note_codes(result), std::vector<std::string>{"not-derived"});
}

TEST(Derive, IsIdempotentAndSurvivesSaving) {
    const Series series = series_of("b", {{"instructions", {6, 9}}, {"cycles", {0, 3}}, {"branches", {1, 1}}});
    const Result once = derived_from(series, {"double-ipc=2*ipc", "all=instructions+branches"});
    Result twice = once;
    derive(twice);
    EXPECT_EQ(twice, once);

    const Sandbox sandbox;
    Result loaded = read_result(sandbox.save("r.json", once));
    derive(loaded);
    EXPECT_EQ(derived_figures(loaded, "double-ipc").mean, 6);
    EXPECT_EQ(loaded.notes, once.notes);
    derive(loaded, {parse_definition("ipc=instructions/branches")});
    EXPECT_EQ(derived_figures(loaded, "double-ipc").mean, 15);
    EXPECT_TRUE(loaded.notes.empty());
}

TEST(Derive, OverheadRatiosApplyOnlyWhereTheyAreWanted) {
    const Series series = series_of("b", {{"instructions", {100}}, {"branches", {25}}});
    EXPECT_EQ(derived_from(series).series[0].find("branches-per-instruction"), nullptr);
    Result imported = result_of({series});
    imported.context.source = "dynamorio";
    derive(imported);
    EXPECT_EQ(derived_figures(imported, "branches-per-instruction").mean, 0.25);
}

TEST(Derive, TraitsFollowFromTheInputsAndTheDirectionFromNameOrUnit) {
    Result result = result_of({series_of("a", {{"instructions", {8}}, {"size", {2}}, {"wall-time", {4}}})});
    derive(result, {parse_definition("density=instructions / size"), parse_definition("ops/s=instructions / wall-time"),
                    parse_definition("twice=wall-time + wall-time"), parse_definition("pace:higher=size / wall-time")});
    EXPECT_FALSE(result.info("density").drifts);
    EXPECT_TRUE(result.info("density").direction_assumed);
    EXPECT_TRUE(result.info("pace").drifts);
    EXPECT_FALSE(result.info("pace").direction_assumed);
    EXPECT_EQ(result.info("ops/s").better, Better::higher);
    EXPECT_FALSE(result.info("twice").direction_assumed);
}

} // namespace
} // namespace pmubench::test
