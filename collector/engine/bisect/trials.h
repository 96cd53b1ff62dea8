#pragma once

#include "analysis/bisect/bisection.h"
#include "collector/engine/planned_request.h"

// The measurements of a bisection. Each narrows a copy of the user's request, and gives nothing after an interrupt.
namespace pmubench {

// BAD against GOOD, with every benchmark: fills in the state.
void measure_range(Request request, BisectState& state, const Listener& listener);

// Fills in figures of one benchmark between two commits. The runs go on until the first of them is settled.
void measure_trials(Request request, const std::filesystem::path& top, std::vector<BisectTrial>& figures,
                    const Listener& listener);

} // namespace pmubench
