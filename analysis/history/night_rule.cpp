#include "analysis/history/night_rule.h"

#include "analysis/stats/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pmubench {
namespace {

using NightPoints = std::span<const NightPoint>;

// One night this far out is too much to wave through, though it confirms nothing.
constexpr double alarming_deviations = 10;
constexpr double alarming_change = 0.2;
// A young history's noise is a rough guess, so only a change that dwarfs it is remembered.
constexpr double smallest_young_change = 0.05;

NightPoints last_points(NightPoints points, std::size_t count) {
    return points.last(std::min(count, points.size()));
}

NightLevel level_of_points(NightPoints points) {
    std::vector<double> values = values_of_points(last_points(points, noise_nights));
    NightLevel level;
    level.centre = median_of(values_of_points(last_points(points, centre_nights)));
    level.linear = !take_logarithms(values);
    level.noise = night_noise(values);
    return level;
}

bool is_accepted(const NightPoint& point, std::optional<std::size_t> pin) {
    return pin && point.night <= *pin;
}

// The level of all but the last `judged` points. Nights up to the pin count at the level that it accepted.
NightLevel level_before(const RuleInput& input, std::size_t judged) {
    const NightPoints points = last_points(input.points, rule_window);
    const NightPoints base = points.first(points.size() - judged);
    NightLevel level = level_of_points(base);
    const NightPoints recent = last_points(base, centre_nights);
    if (input.pin && recent.front().night <= *input.pin) {
        const double accepted = pinned_level(points, input.info, *input.pin);
        std::vector<double> values = values_of_points(recent);
        for (std::size_t i = 0; i < recent.size() && is_accepted(recent[i], input.pin); ++i) {
            values[i] = accepted;
        }
        level.centre = median_of(std::move(values));
    }
    return level;
}

// Exact by nature, or seen to be: identical runs on both nights, and no noise between the nights before.
bool is_exact_tonight(const RuleInput& input) {
    const NightPoints points = input.points;
    return input.info.exact || (points.back().steady && points[points.size() - 2].steady &&
                                level_of_points(points.first(points.size() - 1)).noise == 0);
}

// Without noise, last night is as good as any median, so a gain counts from its first night.
NightLevel exact_level(const RuleInput& input) {
    const double last_night = input.points[input.points.size() - 2].value;
    const double centre = level_before(input, 1).centre;
    return {worse_sign(input.info.better) * (centre - last_night) < 0 ? centre : last_night};
}

// How many of the last points are being judged: two, unless the pin has accepted last night.
std::size_t judged_nights(const RuleInput& input) {
    return is_accepted(input.points[input.points.size() - 2], input.pin) ? 1 : 2;
}

bool is_mean_beyond(const NightLevel& level, NightPoints points) {
    return level.departure(std::midpoint(points[points.size() - 2].value, points.back().value)) != 0;
}

// The side on which both of the last nights are beyond the limits, or 0.
int side_of_both(const NightLevel& level, NightPoints points, const Limits& limits) {
    const int side = side_beyond(level, points.back().value, limits, confirming_deviations);
    return side_beyond(level, points[points.size() - 2].value, limits, confirming_deviations) == side ? side : 0;
}

// The episode that tonight would open for each threshold below its `highest`, if no other were open.
Episode opening_episode(const RuleInput& input) {
    const NightPoints points = input.points;
    const int sign = worse_sign(input.info.better);
    if (is_exact_tonight(input)) {
        const NightLevel level = exact_level(input);
        return {.highest = sign * level.departure(points.back().value), .level = level, .since = points.back().night};
    }
    if (points.size() < 3 || judged_nights(input) < 2) {
        return {};
    }
    NightLevel level = level_before(input, 2);
    if (points.size() <= centre_nights) {
        // One earlier night shows no noise at all.
        const double smallest = points.size() == 3 ? alarming_change : smallest_young_change;
        const double floor = level.linear ? smallest * std::abs(level.centre) : smallest;
        level.noise = std::max(alarming_deviations * level.noise, floor) / confirming_deviations;
    }
    const NightPoint& last_night = points[points.size() - 2];
    const auto excess = [&](const NightPoint& point) {
        return sign * level.departure(point.value, confirming_deviations);
    };
    return {.highest = is_mean_beyond(level, points) ? std::min(excess(last_night), excess(points.back())) : 0,
            .level = level,
            .since = last_night.night};
}

void advance_state_episodes(std::vector<Episode>& episodes, std::size_t track, NightPoints points) {
    const double failed = Reading::of(State::fail).raw;
    const double before = points[points.size() - 2].value;
    if (points.back().value != failed) {
        episodes.clear();
    } else if (before != failed) {
        episodes = {{track, 0, boundless_change, {before}, points.back().night}};
    }
}

NightJudgement judge_against(const NightLevel& level, bool exact, const RuleInput& input, const Limits& limits) {
    const double tonight = input.points.back().value;
    const int side = side_beyond(level, tonight, limits);
    const int sign = worse_sign(input.info.better);
    NightJudgement judgement{.level = level, .exact = exact};
    const bool has_two = judged_nights(input) == 2 && is_mean_beyond(level, input.points);
    const int confirmed = exact ? side : has_two ? side_of_both(level, input.points, limits) : 0;
    if (confirmed != 0) {
        judgement.verdict = verdict_of_change(confirmed, input.info.better);
        judgement.deviations = confirming_deviations;
    } else if (side != 0 && side == sign) {
        const bool alarming = is_beyond(level.departure(tonight, alarming_deviations), alarming_change);
        judgement.verdict = alarming ? Verdict::inconclusive : Verdict::suspect;
    } else if (side != 0) {
        judgement.reason = NightJudgement::Reason::unconfirmed;
    }
    return judgement;
}

// Sorts the verdicts that ask for attention.
int night_urgency(Verdict verdict) {
    switch (verdict) {
    case Verdict::regressed: return 3;
    case Verdict::inconclusive: return 2;
    case Verdict::suspect: return 1;
    default: return 0;
    }
}

} // namespace

std::vector<double> values_of_points(NightPoints points) {
    std::vector<double> values(points.size());
    std::transform(points.begin(), points.end(), values.begin(), [](const NightPoint& point) { return point.value; });
    return values;
}

int side_beyond(const NightLevel& level, double value, const Limits& limits, double deviations) {
    const double change = level.departure(value, deviations);
    if (!is_beyond(change, limits.threshold) || is_below_minimum(value - level.centre, limits.min_change)) {
        return 0;
    }
    return change > 0 ? 1 : -1;
}

bool dwarfs_early_noise(NightPoints points, double from) {
    const auto dwarfs = [&](std::size_t count, NightPoints judged) {
        NightLevel level = level_of_points(points.first(count));
        level.centre = from;
        const double change = level.departure(points.back().value, alarming_deviations);
        return change != 0 && std::ranges::all_of(judged, [&](const NightPoint& point) {
                   return level.departure(point.value, alarming_deviations) * change > 0;
               });
    };
    // The latest nights may be part of the change, and must not hide it by passing for noise.
    for (std::size_t count = points.size() - 1; count > 1; --count) {
        if (dwarfs(count, points.subspan(count))) {
            return true;
        }
    }
    return points.size() > 3 ? dwarfs(points.size() - 2, {}) : dwarfs(1, points.subspan(1));
}

int worse_sign(Better better) {
    return better == Better::lower ? 1 : better == Better::higher ? -1 : 0;
}

// One night is a noisy reference, so the nights that led up to it at the same level are taken in.
double pinned_level(NightPoints points, const MetricInfo& info, std::size_t pin) {
    const auto count = static_cast<std::size_t>(
        std::count_if(points.begin(), points.end(), [&](const NightPoint& point) { return point.night <= pin; }));
    const NightPoints accepted = last_points(points.first(count), centre_nights);
    const double pinned = accepted.back().value;
    const NightLevel usual = level_of_points(points.first(count));
    if (info.exact || usual.noise == 0) {
        return pinned;
    }
    const NightLevel around{pinned, usual.noise, usual.linear};
    std::size_t run = 1;
    while (run < accepted.size() && around.departure(accepted[accepted.size() - 1 - run].value) == 0) {
        ++run;
    }
    const double level = median_of(values_of_points(accepted.last(run)));
    // A lucky night must not become the standard: a gain is kept only when it stands out and was no single night.
    const bool fell_back = run == 1 && count < points.size() && usual.departure(points[count].value) == 0;
    const bool gain = worse_sign(info.better) * (level - usual.centre) < 0;
    return gain && (usual.departure(pinned) == 0 || fell_back) ? usual.centre : level;
}

void advance_episodes(std::vector<Episode>& episodes, std::size_t track, const RuleInput& input) {
    if (input.points.size() < 2 || is_accepted(input.points.back(), input.pin)) {
        episodes.clear();
        return;
    }
    if (input.info.unit == units::state) {
        advance_state_episodes(episodes, track, input.points);
        return;
    }
    const int sign = worse_sign(input.info.better);
    for (Episode& episode : episodes) {
        const double excess = sign * episode.level.departure(input.points.back().value, confirming_deviations);
        episode.highest = std::min(episode.highest, excess);
    }
    std::erase_if(episodes, [](const Episode& episode) { return episode.highest <= episode.lowest; });

    // The new episode takes every range of thresholds that the older ones leave free.
    Episode gap = opening_episode(input);
    const double reach = gap.highest;
    gap.track = track;
    for (std::size_t i = 0; i <= episodes.size() && gap.lowest < reach; ++i) {
        const bool last = i == episodes.size();
        const double next_lowest = last ? reach : episodes[i].highest;
        gap.highest = last ? reach : std::min(reach, episodes[i].lowest);
        if (gap.lowest < gap.highest) {
            episodes.insert(episodes.begin() + static_cast<std::ptrdiff_t>(i++), gap);
        }
        gap.lowest = next_lowest;
    }
}

std::optional<NightJudgement> judge_night(const RuleInput& input, std::span<const Episode> episodes,
                                          const Limits& limits, std::optional<double> pinned) {
    if (input.points.size() < 2) {
        return std::nullopt;
    }
    const bool exact = is_exact_tonight(input);
    for (const Episode& episode : episodes) {
        const bool holds = !is_beyond(episode.lowest, limits.threshold) && is_beyond(episode.highest, limits.threshold);
        // Episodes know nothing of the minimum change, so the last nights must bear them out.
        if (holds && (exact ? side_beyond(episode.level, input.points.back().value, limits, confirming_deviations)
                            : side_of_both(episode.level, input.points, limits)) != 0) {
            return NightJudgement{.verdict = Verdict::regressed,
                                  .reason = NightJudgement::Reason::lasting,
                                  .level = episode.level,
                                  .deviations = confirming_deviations,
                                  .exact = exact,
                                  .since = episode.since};
        }
    }
    if (!exact && input.points.size() <= centre_nights) {
        return std::nullopt;
    }
    const NightLevel level = exact ? exact_level(input) : level_before(input, judged_nights(input));
    const NightJudgement recent = judge_against(level, exact, input, limits);
    if (!pinned) {
        return recent;
    }
    NightJudgement creep = judge_against({*pinned, level.noise, level.linear}, exact, input, limits);
    creep.reason = NightJudgement::Reason::creep;
    return night_urgency(creep.verdict) > night_urgency(recent.verdict) ? creep : recent;
}

} // namespace pmubench
