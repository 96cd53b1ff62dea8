#pragma once

#include "collector/suite/suite.h"

namespace pmubench {

// Fails the run unless it printed what the side expects.
void check_expected_output(const SuiteSide& side, RunInspection& run);

// Where the output first departs from what is expected, in words; empty when it does not. Line ends and white
// space at the very end do not count.
std::string output_difference(std::string_view output, std::string_view expected);

// Removes the first line from the text and returns it without its line end.
std::string_view take_output_line(std::string_view& text);

} // namespace pmubench
