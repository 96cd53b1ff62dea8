#pragma once

#include "analysis/model/series_key.h"

namespace pmubench {

Labels own_environment();

// All of the machine and of our environment that may bear on what these scripts build, as text.
std::string build_surroundings(std::string_view scripts);

} // namespace pmubench
