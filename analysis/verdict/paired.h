#pragma once

#include "analysis/verdict/pairs.h"
#include "analysis/verdict/rule.h"

#include <array>

namespace pmubench {

// After how many pairs `ab` looks at the verdicts.
inline constexpr std::array<std::size_t, 8> paired_looks{10, 15, 20, 30, 45, 70, 100, 150};

struct Look {
    std::size_t comparisons = 1; // how many gated ones share the risk of a false alarm
    bool last = true;            // no more runs will follow
};

// Judges a row whose values are recorded, from two pairs or more.
void judge_paired(ComparisonRow& row, const Pairs& pairs, const Limits& limits, const Look& look);
// The same where each pair stands for a group of runs: by their typical values, and by their means for the total.
void judge_paired(ComparisonRow& row, const Pairs& typical, const Pairs& means, const Limits& limits, const Look& look);

// Whether the row is open for want of runs, and not for a reason that more of them would not cure.
bool may_yet_settle(const ComparisonRow& row);

} // namespace pmubench
