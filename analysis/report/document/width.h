#pragma once

#include <string>
#include <string_view>
#include <vector>

// Text measured in terminal columns, whatever the locale. Each function takes what `printable` returns.
namespace pmubench {

std::size_t width_of(std::string_view text);
// With "…" in place of the middle, if it is too wide.
std::string elide(std::string_view text, std::size_t width);
// Broken at spaces where there are any. There is always at least one line.
std::vector<std::string_view> wrap(std::string_view text, std::size_t width);

} // namespace pmubench
