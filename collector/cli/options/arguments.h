#pragma once

#include "collector/cli/options/command.h"

namespace pmubench {

// Calls `set` on each option that the arguments use, in their order, and returns the operands. The advice
// follows the error for an option that is like none of them.
std::vector<std::string> parse_arguments(const Options& options, const std::vector<std::string>& arguments,
                                         std::string_view advice = "see --help");

} // namespace pmubench
