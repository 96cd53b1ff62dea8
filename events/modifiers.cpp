#include "events/modifiers.h"

namespace pmubench {

// p, P, S and b only concern sampling or perf itself, and W a group.
void apply_modifiers(Event& event, std::string_view modifiers) {
    const auto has = [&](char letter) { return modifiers.find(letter) != std::string_view::npos; };
    const bool names_levels = has('u') || has('k') || has('h');
    event.explicit_levels = event.explicit_levels || names_levels;
    for (Encoding& encoding : event.encodings) {
        perf_event_attr& attr = encoding.attr;
        if (names_levels) {
            attr.exclude_user = !has('u');
            attr.exclude_kernel = !has('k');
            attr.exclude_hv = !has('h');
        }
        if (has('G') || has('H')) {
            attr.exclude_guest = !has('G');
            attr.exclude_host = !has('H');
        }
        attr.exclude_idle |= has('I') ? 1U : 0U;
        attr.pinned |= has('D') ? 1U : 0U;
        attr.exclusive |= has('e') ? 1U : 0U;
    }
}

} // namespace pmubench
