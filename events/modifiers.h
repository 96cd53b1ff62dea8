#pragma once

#include "analysis/modifier_letters.h"
#include "events/selection.h"

namespace pmubench {

struct ModifiedName {
    std::string_view base;
    std::string modifiers;
};
// "cycles:u:p" gives "cycles" and "up"; "cpu/event=1/k" gives "cpu/event=1/" and "k".
ModifiedName split_modifiers(std::string_view name);

void apply_modifiers(Event& event, std::string_view modifiers);

} // namespace pmubench
