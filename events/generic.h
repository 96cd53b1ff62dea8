#pragma once

#include "events/description.h"
#include "events/event.h"

namespace pmubench {

// The events that the kernel names itself: hardware, software and cache events, and raw codes (`r1a8`).
std::optional<perf_event_attr> encode_generic(std::string_view name);
std::vector<EventDescription> generic_events();

// Decimal, or hexadecimal after "0x".
std::optional<std::uint64_t> parse_code(std::string_view text, int base = 10);

} // namespace pmubench
