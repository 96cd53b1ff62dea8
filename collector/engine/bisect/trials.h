#pragma once

#include "analysis/bisect/bisection.h"
#include "collector/engine/planned_request.h"

// The measurements of a bisection. Each narrows a copy of the user's request, and gives nothing after an interrupt.
namespace pmubench {

// BAD against GOOD, with every benchmark: fills in the state.
void measure_range(Request request, BisectState& state, const Listener& listener);

// One benchmark between the two commits of `wanted`, until its metric is settled. The first trial is for that metric;
// any more are for those of `other_metrics` that were settled along with it.
std::vector<BisectTrial> measure_trial(Request request, const BisectTrial& wanted,
                                       const std::vector<std::string>& other_metrics, const Listener& listener);

} // namespace pmubench
