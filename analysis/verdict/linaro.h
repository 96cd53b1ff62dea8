#pragma once

#include "analysis/verdict/policy.h"

namespace pmubench {

inline constexpr std::string_view linaro_samples = "sample";

// Where the CSV gives no values but only a percentage, judges that.
void judge_linaro_percentages(Comparison& comparison, const GatePolicy& policy);

// Linaro's CSV has one profile a side, so its samples have no spread. A change in a symbol's samples is not flagged
// when its code is the same, or when it holds under 1% of its executable's samples.
void skip_linaro_symbols(Comparison& comparison);

} // namespace pmubench
