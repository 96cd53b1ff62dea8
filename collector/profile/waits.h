#pragma once

#include "collector/profile/symbolizer.h"

namespace pmubench {

// Whether a function only waits on behalf of its caller, as those of the C library and of std::mutex do.
bool is_runtime_library(std::string_view module);
bool is_runtime_function(std::string_view mangled_name);

// Gives each wait of the event a place: the innermost on its stack that is not in the language's runtime.
void place_waits(Tally& tally, std::size_t event, Symbolizer& symbolizer);

} // namespace pmubench
