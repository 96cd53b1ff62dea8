#pragma once

#include "analysis/bisect/bisection.h"

namespace pmubench {

// One measurement of a bisection, for whoever watches it. `suspects` commits were in question.
std::string trial_line(const BisectTrial& trial, const std::string& subject, std::size_t suspects);

} // namespace pmubench
