#pragma once

#include "collector/cli/options/command.h"

namespace pmubench {

// Calls `set` on each option that the arguments use, in their order, and returns the operands. The advice
// follows the error for an option that is like none of them.
std::vector<std::string> parse_arguments(const Options& options, const std::vector<std::string>& arguments,
                                         std::string_view advice = "see --help");

// Says which values are lost when the option is given these in turn.
std::vector<std::string> dropped_values(const Option& option, const std::vector<std::string>& given);

} // namespace pmubench
