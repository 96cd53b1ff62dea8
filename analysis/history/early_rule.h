#pragma once

#include "analysis/history/past.h"
#include "analysis/verdict/policy.h"
#include "analysis/verdict/separate.h"

namespace pmubench {

// Judges a row whose track has too few nights for the rule of `check`, against a typical one of them. What those few
// nights cannot tell from noise passes, unless it is large: no remedy but waiting would settle it.
void judge_early_night(ComparisonRow& row, const Past& past, std::size_t track, const GatePolicy& policy, Drift drift,
                       std::size_t comparisons);

} // namespace pmubench
