#pragma once

#include "analysis/model/call_stacks.h"

namespace pmubench {

// The runs of all the parts, in their order.
CallStacks pool_stacks(std::vector<CallStacks> parts);

} // namespace pmubench
