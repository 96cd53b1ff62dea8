#pragma once

#include "events/selection.h"

namespace pmubench {

void apply_modifiers(Event& event, std::string_view modifiers);

} // namespace pmubench
