#include "analysis/model/functions.h"
#include "analysis/verdict/compare.h"
#include "tests/support/support.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace pmubench::test {
namespace {

constexpr double seconds_per_sample = 0.00025;

Series sampled_function(const std::string& name, std::vector<double> samples, const std::string& module = "app",
                        Labels details = {}) {
    for (double& value : samples) {
        value *= seconds_per_sample;
    }
    Series series = series_of("app", {{"cpu-time", samples}}, {{"function", name}, {"module", module}});
    series.columns[0].sample_weight = seconds_per_sample;
    series.details = std::move(details);
    return series;
}

std::vector<double> steady_samples(double samples) {
    return std::vector<double>(10, samples);
}

Series other_functions(double samples, double cutoff) {
    return sampled_function(Site::other().function, steady_samples(samples), Site::other().module,
                            {{"cutoff:cpu-time", std::to_string(cutoff * seconds_per_sample)}});
}

Result profile_of(std::vector<Series> functions) {
    functions.insert(functions.begin(), series_of("app", {{"cpu-time", steady_samples(1)}}));
    return result_of(std::move(functions));
}

Result paired_profiles(Result baseline, const Result& candidate) {
    for (Series& series : baseline.series) {
        series.key.labels[labels::variant] = "old";
    }
    for (Series series : candidate.series) {
        series.key.labels[labels::variant] = "new";
        baseline.series.push_back(series);
    }
    baseline.design = {Design::Kind::paired, {"old", "new"}};
    return baseline;
}

// "f regressed", in the order of the rows.
using Findings = std::vector<std::string>;
Findings function_findings(const Comparison& comparison) {
    Findings findings;
    for (const ComparisonRow& row : comparison.rows) {
        if (row.key->is_function()) {
            findings.push_back(value_of(row.key->labels, labels::function) + ' ' + std::string(name_of(row.verdict)));
        }
    }
    return findings;
}

GateOptions symbol_gate(double change) {
    return {.file_thresholds = {{"cpu-time", "", Level::symbol, change}}};
}

TEST(FunctionRows, TheLargestChangeComesFirstAndUnchangedCodeIsMarkedNotHidden) {
    const Result before = profile_of({sampled_function("big", steady_samples(9000), "app", {{"hash", "1"}}),
                                      sampled_function("same", steady_samples(1000), "app", {{"hash", "2"}}),
                                      sampled_function("edited", steady_samples(2000), "app", {{"hash", "3"}})});
    const Result after = profile_of({sampled_function("big", steady_samples(9001)),
                                     sampled_function("same", steady_samples(1500), "app", {{"hash", "2"}}),
                                     sampled_function("edited", steady_samples(1000), "app", {{"hash", "4"}})});
    const Comparison comparison = compare(before, after, {});
    ASSERT_EQ(function_findings(comparison), (Findings{"edited improved", "same regressed", "big unchanged"}));
    EXPECT_EQ(comparison.rows[1].code_changed, true);
    EXPECT_EQ(comparison.rows[2].code_changed, false);
    EXPECT_EQ(comparison.rows[3].code_changed, std::nullopt);
    EXPECT_EQ(comparison.outcome, Outcome::passed);
    EXPECT_EQ(compare(before, after, {.thresholds = {{"cpu-time", "", Level::any, 0.1}}}).outcome, Outcome::passed);
    EXPECT_EQ(compare(before, after, symbol_gate(0.1)).outcome, Outcome::regressed);
}

TEST(FunctionRows, TheIntervalRespectsSampleCountsEvenWhenRunsAgree) {
    const Result few = paired_profiles(profile_of({sampled_function("f", steady_samples(2))}),
                                       profile_of({sampled_function("f", steady_samples(3))}));
    const ComparisonRow row = compare_variants(few, {}).rows.at(1);
    EXPECT_EQ(row.verdict, Verdict::inconclusive);
    EXPECT_NEAR(std::log(row.high.value() / 1.5), 2.576 * std::sqrt(1.0 / 20 + 1.0 / 30), 0.001);
    const Result many = paired_profiles(profile_of({sampled_function("f", steady_samples(200))}),
                                        profile_of({sampled_function("f", steady_samples(300))}));
    EXPECT_EQ(compare_variants(many, {}).rows.at(1).verdict, Verdict::regressed);
}

TEST(FunctionRows, TheIntervalRespectsTheSpreadOfRunsEvenWithManySamples) {
    const Result result = paired_profiles(profile_of({sampled_function("f", {1e5, 2e5, 1e5, 2e5})}),
                                          profile_of({sampled_function("f", {2e5, 1e5, 3e5, 2e5})}));
    const Comparison comparison = compare_variants(result, symbol_gate(0.1));
    EXPECT_EQ(function_findings(comparison), Findings{"f inconclusive"});
    EXPECT_EQ(comparison.outcome, Outcome::inconclusive);
}

TEST(FunctionRows, ATailTooSmallToSettleDoesNotHoldUpTheGate) {
    const auto profile = [](double tail) {
        return profile_of(
            {sampled_function("f", steady_samples(5000)), sampled_function("tail", steady_samples(tail))});
    };
    const Result result = paired_profiles(profile(4), profile(5));
    const Comparison comparison = compare_variants(result, symbol_gate(0.1));
    EXPECT_EQ(function_findings(comparison), (Findings{"tail inconclusive", "f unchanged"}));
    EXPECT_EQ(comparison.outcome, Outcome::passed);
}

TEST(FunctionRows, ModulesAreMatchedAcrossNamesButNamesakesInOthersAreNot) {
    const Labels program{{"executable", "yes"}};
    const Result before = profile_of({sampled_function("[old]", steady_samples(4000), "old", program),
                                      sampled_function("copy", steady_samples(3000), "libz.so.1.2"),
                                      sampled_function("copy", steady_samples(200), "libc.so.6")});
    const Result after = profile_of({sampled_function("copy", steady_samples(200), "libc.so.6"),
                                     sampled_function("copy", steady_samples(6000), "libz.so.1.3"),
                                     sampled_function("[new]", steady_samples(8000), "new", program)});
    const Comparison comparison = compare(before, after, {});
    ASSERT_EQ(comparison.rows.size(), 4);
    EXPECT_NEAR(comparison.rows[1].ratio.value(), 2, 1e-9);
    EXPECT_NEAR(comparison.rows[2].ratio.value(), 2, 1e-9);
    EXPECT_NEAR(comparison.rows[3].ratio.value(), 1, 1e-9);
}

TEST(FunctionRows, AFunctionOnOneSideIsNamedOnlyIfItCannotBeHidingInOther) {
    const Result before = profile_of({sampled_function("gone", steady_samples(500)), other_functions(3000, 9)});
    const Result after = profile_of({sampled_function("borderline", steady_samples(10)),
                                     sampled_function("fresh", steady_samples(900)), other_functions(2600, 9)});
    const Comparison comparison = compare(before, after, symbol_gate(0.01));
    EXPECT_EQ(function_findings(comparison), (Findings{"fresh added", "gone removed", "other inconclusive"}));
    EXPECT_EQ(comparison.rows.at(1).baseline.value, std::nullopt);
    EXPECT_EQ(comparison.outcome, Outcome::passed);
}

TEST(FunctionRows, ASymbolGateDoesNotPassACandidateThatWasNotProfiled) {
    const Result before = profile_of({sampled_function("f", steady_samples(500)), other_functions(3, 1)});
    const Result after = profile_of({});
    EXPECT_EQ(compare(before, after, {}).outcome, Outcome::passed);
    EXPECT_EQ(compare(before, after, symbol_gate(0.1)).outcome, Outcome::inconclusive);
}

TEST(FunctionRows, LinesFollowTheirFunctionWhenTheFileShifts) {
    const auto line = [](int number, int offset, double samples) {
        Series series =
            sampled_function("f", steady_samples(samples), "app", {{"line-offset", std::to_string(offset)}});
        series.key.labels["line"] = "a.c:" + std::to_string(number);
        return series;
    };
    const Result before = profile_of({line(11, 1, 9000), line(12, 2, 3000)});
    const Result after = profile_of({line(12, 1, 9000), line(13, 2, 3000)});
    EXPECT_EQ(function_findings(compare(before, after, {})), (Findings{"f unchanged", "f unchanged"}));
}

// Ten functions of 200 samples a run, with 5% noise on each run and 3% more on each function.
Result noisy_profiles(std::mt19937& random, double slowdown_of_f3) {
    std::normal_distribution<double> noise;
    const auto side = [&](double slowdown) {
        std::vector<std::vector<double>> samples(10);
        for (int run = 0; run < 10; ++run) {
            const double speed = 1 + 0.05 * noise(random);
            for (std::size_t f = 0; f < samples.size(); ++f) {
                const double mean = 200 * speed * (1 + 0.03 * noise(random)) * (f == 3 ? slowdown : 1);
                samples[f].push_back(std::poisson_distribution<int>(mean)(random));
            }
        }
        std::vector<Series> functions;
        for (std::size_t f = 0; f < samples.size(); ++f) {
            functions.push_back(sampled_function('f' + std::to_string(f), samples[f]));
        }
        return profile_of(functions);
    };
    const Result baseline = side(1);
    return paired_profiles(baseline, side(slowdown_of_f3));
}

TEST(FunctionRows, SimulatedNoiseSeldomNamesAFunctionAndThirtyPercentComesFirst) {
    std::mt19937 random(6);
    int false_alarms = 0;
    int first = 0;
    int flagged = 0;
    for (int trial = 0; trial < 100; ++trial) {
        const Result same = noisy_profiles(random, 1);
        false_alarms +=
            std::ranges::any_of(function_findings(compare_variants(same, {})), [](const std::string& finding) {
                return finding.ends_with("regressed") || finding.ends_with("improved");
            });
        const Result slower = noisy_profiles(random, 1.3);
        const std::string top = function_findings(compare_variants(slower, {})).at(0);
        first += top.starts_with("f3 ");
        flagged += top == "f3 regressed";
    }
    EXPECT_LE(false_alarms, 3);
    EXPECT_GE(first, 99);
    EXPECT_GE(flagged, 85);
}

} // namespace
} // namespace pmubench::test
