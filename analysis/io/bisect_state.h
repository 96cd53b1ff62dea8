#pragma once

#include "analysis/bisect/bisection.h"

namespace pmubench {

// As JSON, for a file or a column of the history.
std::string bisect_state_text(const BisectState& state);
BisectState parse_bisect_state(std::string text, const std::string& file);

} // namespace pmubench
