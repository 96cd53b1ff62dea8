#pragma once

#include "analysis/verdict/matching.h"

namespace pmubench {

// Pairs the functions of one benchmark, the largest change first. Modules that only one side has are paired by
// the functions that they share. A function that only one side has is left out if the other side could have
// summed it in `other`.
std::vector<SeriesPair> match_functions(const Series& baseline, const Series& candidate);

} // namespace pmubench
