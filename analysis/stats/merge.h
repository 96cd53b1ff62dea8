#pragma once

#include "analysis/model/result.h"

namespace pmubench {

// Joins repeats or parts: series with the same key pool their runs, others stand side by side. Series from
// different CPU models are never pooled; they gain the label `machine`.
Result merge(std::vector<Result> parts);

// The direction of a metric that two results describe. One that states none has the default, which gives way.
Better stated_direction(std::string_view metric, Better one, Better other);

} // namespace pmubench
