#pragma once

#include "analysis/verdict/comparison.h"

#include <span>

// A night measures a series again until two measurements agree on a change, or one shows that there is none.
namespace pmubench {

inline constexpr std::size_t most_attempts = 3;

enum class AttemptSays : std::uint8_t {
    same,
    worse,
    better,
    unclear,
    certain, // a state or an exact metric got worse, or the figures are in a doubt that more runs would not cure
};
// Of one series' rows against its reference.
AttemptSays attempt_says(std::span<const ComparisonRow> rows);

// With `fixed_runs`, the user has said how much an unclear series may cost.
bool needs_another_attempt(std::span<const AttemptSays> attempts, bool fixed_runs);
// The one that stands for the night.
std::size_t standing_attempt(std::span<const AttemptSays> attempts);

} // namespace pmubench
