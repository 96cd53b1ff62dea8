#pragma once

#include "analysis/model/result.h"

namespace pmubench {

// Tells results apart by their readings, in whatever order they list their series and metrics. Databases hold these
// numbers, so the function must never change.
std::int64_t digest_of(const Result& result);

} // namespace pmubench
