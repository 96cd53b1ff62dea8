#pragma once

#include "analysis/base/error.h"

#include <functional>
#include <string_view>

namespace pmubench {

// Each target defines this. It may throw Error, as the product does for bad input; anything else is a finding.
void fuzz(std::string_view input);

// Makes a finding of a property that does not hold.
void require(bool holds, std::string_view property);
// For what must work once the input has been accepted.
void require_no_error(const std::function<void()>& action);

// The same for the same input, so that a finding can be repeated.
std::size_t choice_of(std::string_view input, std::size_t choices);

// The path of a file in memory that holds this content until the next call.
std::string file_holding(std::string_view content);

} // namespace pmubench
