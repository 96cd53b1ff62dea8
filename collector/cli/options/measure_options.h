#pragma once

#include "collector/cli/options/command.h"
#include "collector/measure/measurement.h"

namespace pmubench {

// What to count and how to run it. The workload gets the hooks, --input, --timeout and --ignore-failure.
Options measure_options(MeasureOptions& measure, Workload& workload);

} // namespace pmubench
