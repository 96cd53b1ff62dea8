#pragma once

#include <string_view>

namespace pmubench {

// The function that a cell of the column `symbol` names; empty when it names the whole executable.
std::string_view linaro_function(std::string_view symbol);

} // namespace pmubench
