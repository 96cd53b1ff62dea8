#pragma once

#include "events/event.h"

namespace pmubench {

void apply_modifiers(Event& event, std::string_view modifiers);

} // namespace pmubench
