#include "analysis/history/night_rule.h"

#include "analysis/history/alternation.h"
#include "analysis/model/column.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace pmubench {
namespace {

// However noisy a young history seems, one night that is this much worse does not pass, and two are remembered.
constexpr double largest_suspect_change = 0.75;
constexpr double largest_early_noise = 0.5;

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

// Every other night is far out. That must be caught early, as it soon passes for noise.
Episode alternating_episode(const RuleInput& input) {
    constexpr std::size_t span = 5;
    const NightPoints points = input.points;
    if (points.size() < centre_nights + span || is_accepted(points[points.size() - span], input.pin)) {
        return {};
    }
    Episode episode{.highest = boundless_change, .level = level_before(input, span)};
    for (std::size_t back = 1; back <= span; back += 2) {
        const NightPoint& point = points[points.size() - back];
        const double excess = worse_sign(input.info.better) * episode.level.departure(point.value, alarming_deviations);
        episode.highest = std::min(episode.highest, excess);
        episode.since = point.night;
    }
    return episode;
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
        const double scale = level.linear ? std::abs(level.centre) : 1;
        const double between = alarming_deviations * level.noise;
        const double within = night_noise_multiple * std::numbers::sqrt2 * error_within(points);
        level.noise = std::max(level.linear ? between : std::min(between, std::log1p(largest_early_noise)),
                               scale * std::max(smallest, within)) /
                      confirming_deviations;
    }
    const NightPoint& last_night = points[points.size() - 2];
    const auto excess = [&](const NightPoint& point) {
        return sign * level.departure(point.value, confirming_deviations);
    };
    const double highest = is_mean_beyond(level, points) ? std::min(excess(last_night), excess(points.back())) : 0;
    return highest > 0 ? Episode{.highest = highest, .level = level, .since = last_night.night}
                       : alternating_episode(input);
}

void advance_state_episodes(std::vector<Episode>& episodes, std::size_t track, NightPoints points) {
    const double tonight = points.back().value;
    const double before = points[points.size() - 2].value;
    const double origin = episodes.empty() ? before : episodes.front().level.centre;
    if (tonight == origin || tonight == Reading::of(State::pass).raw || origin == Reading::of(State::fail).raw) {
        episodes.clear();
    } else if (episodes.empty()) {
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
        const bool young = input.points.size() <= 2 * centre_nights && !level.linear;
        const bool alarming = is_beyond(level.departure(tonight, alarming_deviations), alarming_change) ||
                              (young && is_beyond(level.departure(tonight), largest_suspect_change));
        judgement.verdict = alarming ? Verdict::inconclusive : Verdict::suspect;
    } else if (side != 0) {
        judgement.reason = NightJudgement::Reason::unconfirmed;
    }
    return judgement;
}

// What the episode that is open at this threshold makes of tonight, if there is one.
std::optional<NightJudgement> judge_episodes(const RuleInput& input, std::span<const Episode> episodes, bool exact,
                                             const Limits& limits) {
    const NightPoints points = input.points;
    const auto episode = std::ranges::find_if(episodes, [&](const Episode& open) {
        return !is_beyond(open.lowest, limits.threshold) && is_beyond(open.highest, limits.threshold);
    });
    if (episode == episodes.end()) {
        return std::nullopt;
    }
    // Episodes know nothing of the minimum change, so the last nights must bear them out.
    const auto is_out = [&](std::size_t back, double deviations = confirming_deviations) {
        return back < points.size() && side_beyond(episode->level, points[points.size() - 1 - back].value, limits,
                                                   deviations) == worse_sign(input.info.better);
    };
    NightJudgement judgement{
        .level = episode->level, .deviations = confirming_deviations, .exact = exact, .since = episode->since};
    if (is_out(0) && (exact || is_out(1) || (is_out(0, alarming_deviations) && is_out(2, alarming_deviations)))) {
        judgement.verdict = Verdict::regressed;
        judgement.reason = NightJudgement::Reason::lasting;
    } else if (is_out(0) || !is_out(1)) {
        return std::nullopt;
    } else if (is_out(2) || !is_out(1, alarming_deviations)) {
        judgement.reason = NightJudgement::Reason::recovering;
    } else {
        judgement.verdict = Verdict::inconclusive;
        judgement.reason = NightJudgement::Reason::alternating;
    }
    return judgement;
}

// A worse level that keeps coming back is no noise, however long it has done so, unless the pin has accepted it.
std::optional<NightJudgement> judge_alternation(const RuleInput& input, const Limits& limits,
                                                std::optional<double> pinned) {
    NightPoints points = last_points(input.points, noise_nights);
    while (!points.empty() && is_accepted(points.front(), input.pin)) {
        points = points.subspan(1);
    }
    const int sign = worse_sign(input.info.better);
    const std::optional<Alternation> found = find_alternation(values_of_points(points), sign);
    if (!found || side_beyond({pinned.value_or(found->calm.centre), found->calm.noise}, found->worse, limits) != sign) {
        return std::nullopt;
    }
    return NightJudgement{
        .verdict = Verdict::inconclusive, .reason = NightJudgement::Reason::alternating, .level = found->calm};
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

bool is_alarming_early(NightPoints points, double from) {
    // Last night may be part of the change.
    const double between = level_of_points(points.first(std::max<std::size_t>(points.size(), 3) - 2)).relative_noise();
    const double noise = night_noise_multiple * std::max(between, std::numbers::sqrt2 * error_within(points));
    return std::abs(log_change(from, points.back().value)) >
           std::clamp(noise, std::log1p(alarming_change), std::log1p(largest_suspect_change));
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
        // It takes as many nights to end a regression as to confirm one.
        double excess = 0;
        for (const NightPoint& point : input.points.last(is_exact_tonight(input) ? 1 : 2)) {
            excess = std::max(excess, sign * episode.level.departure(point.value, confirming_deviations));
        }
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
    std::optional<NightJudgement> judgement = judge_episodes(input, episodes, exact, limits);
    if (!exact && input.points.size() <= centre_nights) {
        return judgement && judgement->verdict != Verdict::unchanged ? judgement
                                                                     : judge_alternation(input, limits, pinned);
    }
    const auto consider = [&](const std::optional<NightJudgement>& other) {
        if (other && (!judgement || night_urgency(other->verdict) > night_urgency(judgement->verdict))) {
            judgement = other;
        }
    };
    const NightLevel level = exact ? exact_level(input) : level_before(input, judged_nights(input));
    consider(judge_against(level, exact, input, limits));
    if (pinned) {
        NightJudgement creep = judge_against({*pinned, level.noise, level.linear}, exact, input, limits);
        creep.reason = NightJudgement::Reason::creep;
        consider(creep);
    }
    consider(judge_alternation(input, limits, pinned));
    return judgement;
}

} // namespace pmubench
