#include "tests/analysis/history/lab.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace pmubench::test {
namespace {

// A level that steps up and down at random, with noise.
std::vector<double> wandering_nights(std::mt19937& random, std::size_t count) {
    std::normal_distribution<double> noise(1, 0.003);
    std::uniform_real_distribution<double> uniform;
    std::vector<double> values;
    for (double level = 100; values.size() < count;) {
        level *= uniform(random) < 0.08 ? 0.93 + 0.17 * uniform(random) : 1;
        values.push_back(level * noise(random));
    }
    return values;
}

// What the rule says when only one threshold is followed: the level of the regression that is open, if any.
std::optional<NightLevel> follow_one_threshold(std::optional<NightLevel> open, const RuleInput& input,
                                               double threshold) {
    const auto is_out = [&](const NightPoint& point) {
        return side_beyond(*open, point.value, {threshold}, confirming_deviations) == 1;
    };
    if (open && std::ranges::any_of(input.points.last(2), is_out)) {
        return open;
    }
    const std::optional<NightJudgement> fresh = judge_night(input, {}, {threshold}, std::nullopt);
    return fresh && fresh->verdict == Verdict::regressed ? std::optional(fresh->level) : std::nullopt;
}

TEST(Episodes, HoldForEachThresholdWhatFollowingItAloneWould) {
    std::mt19937 random(1);
    const MetricInfo info;
    std::size_t flagged = 0;
    for (int trial = 0; trial < 5; ++trial) {
        std::vector<NightPoint> points(12, {0, false, 100});
        std::vector<Episode> episodes;
        std::map<double, std::optional<NightLevel>> alone{{0, {}}, {0.02, {}}, {0.04, {}}, {0.07, {}}};
        for (const double value : wandering_nights(random, 150)) {
            points.push_back({static_cast<std::uint32_t>(points.size()), false, value});
            advance_episodes(episodes, 0, {points, info});
            for (auto& [threshold, open] : alone) {
                open = follow_one_threshold(open, {points, info}, threshold);
                const double limit = std::log1p(threshold);
                const auto held = std::ranges::find_if(episodes, [&](const Episode& episode) {
                    return episode.lowest <= limit && limit < episode.highest;
                });
                ASSERT_EQ(held != episodes.end() ? std::optional(held->level) : std::nullopt, open);
                flagged += open ? 1 : 0;
            }
        }
    }
    EXPECT_GT(flagged, 500U);
}

std::vector<std::vector<Episode>> episodes_of_every_night(const Lab& lab) {
    HistoryStore history(lab.path(), HistoryStore::Access::read);
    const Timeline& timeline = history.timeline("lab");
    std::vector<std::vector<Episode>> all;
    for (std::size_t night = timeline.pin ? *timeline.pin + 1 : 0; night < timeline.nights.size(); ++night) {
        all.push_back(timeline.episodes(night, timeline.all_tracks()));
    }
    return all;
}

TEST(Episodes, DoNotDependOnTheOrderOfAdding) {
    for (unsigned seed = 0; seed < 4; ++seed) {
        std::mt19937 random(seed);
        std::vector<Result> nights;
        for (const double value : wandering_nights(random, 130)) {
            Result night = Lab::dated(Lab::result(value), static_cast<int>(nights.size()));
            if (nights.size() % 2 == 0 && nights.size() < 120) {
                night.series.push_back(series_of("seldom", {{"wall-time", {value}}}));
            }
            nights.push_back(night);
        }
        const Lab in_order, shuffled;
        in_order.store(nights);
        std::shuffle(nights.begin() + 6, nights.end(), random);
        shuffled.store({nights.begin(), nights.end() - 10});
        if (seed >= 2) {
            in_order.pin(5);
            shuffled.pin(5);
        }
        for (auto late = nights.end() - 10; late != nights.end(); late += 2) {
            shuffled.store({late, late + 2});
        }
        const auto expected = episodes_of_every_night(in_order);
        EXPECT_NE(expected, decltype(expected)(expected.size()));
        EXPECT_EQ(episodes_of_every_night(shuffled), expected) << seed;
    }
}

TEST(Episodes, ForgottenNightsCanEndOneLongAgoAndStartAnother) {
    Lab lab;
    lab.add_around(100, 20);
    lab.add_around(110, 120);
    EXPECT_EQ(lab.verdict(), Verdict::regressed);
    lab.store({Lab::dated(Lab::result(100.1), 50)});
    EXPECT_EQ(lab.verdict(), Verdict::regressed);
    lab.store({Lab::dated(Lab::result(100), 50)});
    EXPECT_EQ(lab.row().remark, "since commit c51 of 2026-02-21");
}

} // namespace
} // namespace pmubench::test
