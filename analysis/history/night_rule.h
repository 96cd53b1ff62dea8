#pragma once

#include "analysis/history/track_level.h"
#include "analysis/verdict/rule.h"

namespace pmubench {

// A confirmed regression that has lasted. Whether nights confirm or end one depends on the threshold, which is
// not known until `check` is run, so each episode holds for a range of thresholds, and a track's ranges are disjoint.
struct Episode {
    std::size_t track = 0;
    double lowest = 0, highest = 0; // ln(1 + threshold); the highest is excluded
    NightLevel level;               // what it was judged against; for a state, `centre` is the state before
    std::size_t since = 0;          // its first night
    bool operator==(const Episode&) const = default;
};

// Carries a track's episodes over tonight. They stay in the order of their ranges.
void advance_episodes(std::vector<Episode>& episodes, std::size_t track, const RuleInput& input);

struct NightJudgement {
    enum class Reason : std::uint8_t {
        recent,      // judged against the recent nights
        lasting,     // an episode is open
        creep,       // judged against the pin
        unconfirmed, // beyond the limit for one night, but not for the worse
        recovering,  // back within the limit for one night, which does not end an episode
        alternating, // keeps returning to a worse level
    };
    Verdict verdict = Verdict::unchanged;
    Reason reason = Reason::recent;
    NightLevel level;
    double deviations = night_noise_multiple; // the limit that decided
    bool exact = false;
    std::size_t since = 0; // of what is `lasting`
};

// Tonight's verdict on a figure, given the episodes that are open after tonight and the level that a pin accepted.
// Nothing when the nights before are too few for the rule.
std::optional<NightJudgement> judge_night(const RuleInput& input, std::span<const Episode> episodes,
                                          const Limits& limits, std::optional<double> pinned);

// For a history too short for the rule: whether tonight's change from a value dwarfs what noise has shown so far.
bool dwarfs_early_noise(std::span<const NightPoint> points, double from);

// And whether it is too large to pass, although nothing confirms it.
bool is_alarming_early(std::span<const NightPoint> points, double from);

// Which way a value is beyond every limit around a level: 1 up, -1 down, 0 neither.
int side_beyond(const NightLevel& level, double value, const Limits& limits, double deviations = night_noise_multiple);

} // namespace pmubench
