#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pmubench {

// "2026-03-01T02:00:00Z"
std::string format_time(std::int64_t seconds);

// Seconds since 1970 from a date as people write it; UTC unless it names a zone. Throws when it is no date or
// could be read two ways.
std::int64_t parse_time(std::string_view text);

} // namespace pmubench
