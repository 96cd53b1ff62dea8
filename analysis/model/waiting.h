#pragma once

namespace pmubench::metrics {

// The seconds that threads spent blocked. Only profiles have it.
inline constexpr const char* off_cpu = "off-cpu";

} // namespace pmubench::metrics
