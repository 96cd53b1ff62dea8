#pragma once

#include "analysis/model/call_stacks.h"
#include "analysis/model/result.h"

namespace pmubench {

// A series of one run from another tool's stacks: their sum in each metric, and the functions that matter.
Series series_of_stacks(std::string benchmark, CallStacks stacks);

} // namespace pmubench
