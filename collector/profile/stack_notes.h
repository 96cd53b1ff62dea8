#pragma once

#include "collector/profile/symbolizer.h"

namespace pmubench {

// Each gives the message of a note, or nothing when there is too little to speak of.
std::optional<std::string> describe_cut_stacks(StackEnds ends, std::size_t stack_bytes);
std::optional<std::string> describe_anonymous_code(const Sites& sites, double samples);

} // namespace pmubench
