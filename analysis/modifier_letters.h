#pragma once

#include <string_view>

namespace pmubench {

// The letters that perf takes after an event, as in `cycles:uk`.
inline constexpr std::string_view modifier_letters = "ukhIGHpPSDWeb";

} // namespace pmubench
