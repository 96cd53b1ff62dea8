#include "analysis/history/change_points.h"
#include "analysis/history/night_level.h"
#include "analysis/stats/statistics.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace pmubench::test {
namespace {

// Each level for its number of nights, with relative noise.
std::vector<double> noisy_levels(const std::vector<std::pair<double, int>>& levels, double noise, unsigned seed = 1) {
    std::mt19937 random(seed);
    std::normal_distribution<double> normal;
    std::vector<double> values;
    for (const auto& [level, nights] : levels) {
        for (int night = 0; night < nights; ++night) {
            values.push_back(level * std::exp(noise * normal(random)));
        }
    }
    return values;
}

std::vector<std::size_t> step_nights(const std::vector<double>& values, const Limits& limits = {0.02}) {
    std::vector<std::size_t> nights;
    for (const LevelStep& step : find_steps(values, limits)) {
        nights.push_back(step.first);
    }
    return nights;
}

double cost_of_segment(const std::vector<double>& values, std::size_t begin, std::size_t end, double noise) {
    const auto segment = std::span(values).subspan(begin, end - begin);
    const double median = median_of({segment.begin(), segment.end()});
    double cost = 3 * std::log(static_cast<double>(values.size()));
    for (const double value : segment) {
        cost += std::abs(value - median) / noise;
    }
    return cost;
}

double least_cost_by_trying_all(const std::vector<double>& values, double noise) {
    std::vector<double> least(values.size() + 1, HUGE_VAL);
    least[0] = 0;
    for (std::size_t end = shortest_segment; end <= values.size(); ++end) {
        for (std::size_t begin = 0; begin + shortest_segment <= end; ++begin) {
            least[end] = std::min(least[end], least[begin] + cost_of_segment(values, begin, end, noise));
        }
    }
    return least.back();
}

using StepNights = std::vector<std::size_t>;

TEST(ChangePoints, FindEachStepAndItsSize) {
    const std::vector<LevelStep> steps = find_steps(noisy_levels({{100, 40}, {110, 25}, {90, 30}}, 0.005), {0.02});
    ASSERT_EQ(steps.size(), 2U);
    EXPECT_EQ(steps[0].first, 40U);
    EXPECT_NEAR(steps[0].after / steps[0].before, 1.1, 0.005);
    EXPECT_EQ(steps[1].first, 65U);
    EXPECT_NEAR(steps[1].after, 90, 0.5);
}

TEST(ChangePoints, IgnoreNoiseAndSpikes) {
    for (unsigned seed = 0; seed < 10; ++seed) {
        std::vector<double> values = noisy_levels({{100, 200}}, 0.03, seed);
        values[50] = values[51] = 300;
        EXPECT_EQ(step_nights(values), StepNights{}) << seed;
    }
}

TEST(ChangePoints, MergeStepsWithinTheLimits) {
    const std::vector<double> values = noisy_levels({{100, 30}, {101, 30}, {110, 30}}, 0.0005);
    EXPECT_EQ(step_nights(values), StepNights{60});
    EXPECT_EQ(step_nights(values, {0.005}), (StepNights{30, 60}));
    EXPECT_EQ(step_nights(values, {0.005, 20}), StepNights{});
    EXPECT_EQ(step_nights(noisy_levels({{1, 10}, {1.05, 10}}, 0), {0.05}), StepNights{});
}

TEST(ChangePoints, NeedNeitherNoiseNorPositiveValues) {
    EXPECT_EQ(step_nights(noisy_levels({{1000, 500}, {1021, 5}}, 0)), StepNights{500});
    EXPECT_EQ(step_nights(noisy_levels({{0, 10}, {30, 10}}, 0)), StepNights{10});
    EXPECT_EQ(step_nights(noisy_levels({{-5, 10}, {-9, 10}}, 0.01)), StepNights{10});
    EXPECT_EQ(step_nights(noisy_levels({{0, 30}}, 0)), StepNights{});
    EXPECT_EQ(step_nights(noisy_levels({{1, 5}, {2, 4}}, 0)), StepNights{5});
    EXPECT_EQ(step_nights({}), StepNights{});
    EXPECT_LE(step_nights(noisy_levels({{-1e308, 10}, {1e308, 10}}, 0)).size(), 1U);
}

TEST(ChangePoints, PlaceAStepNearEitherEndOnItsNight) {
    for (const double level : {150, 105, 60}) {
        for (int nights = 1; nights <= 6; ++nights) {
            const auto count = static_cast<std::size_t>(nights);
            EXPECT_EQ(step_nights(noisy_levels({{100, 20}, {level, nights}}, 0.001)), StepNights{20}) << nights;
            EXPECT_EQ(step_nights(noisy_levels({{level, nights}, {100, 20}}, 0.001)), StepNights{count}) << nights;
        }
    }
}

TEST(ChangePoints, BlameNoNeighbourOfAShortLevel) {
    EXPECT_EQ(step_nights(noisy_levels({{100, 20}, {150, 3}, {100, 20}}, 0.001)), (StepNights{20, 23}));
    for (int gain = 2; gain <= 4; ++gain) {
        for (int lost = 1; lost <= 8; ++lost) {
            EXPECT_EQ(step_nights(noisy_levels({{100, 20}, {50, gain}, {90, lost}}, 0.001)),
                      (StepNights{20, 20 + static_cast<std::size_t>(gain)}))
                << gain << " " << lost;
        }
    }
}

TEST(ChangePoints, CostNoMoreThanTheBestOfAllPartitions) {
    for (unsigned seed = 0; seed < 12; ++seed) {
        const std::vector<double> values = noisy_levels({{100, 12}, {98.0 + seed, 7}, {104, 18}}, 0.01, seed);
        std::vector<std::size_t> ends = partition_levels(values, 1);
        ends.push_back(values.size());
        double cost = 0;
        for (std::size_t i = 0, begin = 0; i < ends.size(); begin = ends[i++]) {
            EXPECT_GE(ends[i] - begin, shortest_segment);
            cost += cost_of_segment(values, begin, ends[i], 1);
        }
        EXPECT_NEAR(cost, least_cost_by_trying_all(values, 1), 0.5) << seed;
    }
}

TEST(NightNoise, IsTheStandardDeviationEvenAcrossAStep) {
    std::vector<double> values = noisy_levels({{100, 2000}, {200, 2000}}, 0.02);
    ASSERT_TRUE(take_logarithms(values));
    EXPECT_NEAR(night_noise(values), 0.02, 0.001);
}

} // namespace
} // namespace pmubench::test
