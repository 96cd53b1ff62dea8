#pragma once

#include <string>
#include <string_view>
#include <vector>

// Text measured in terminal columns, whatever the locale. Each function takes what `printable` returns.
namespace pmubench {

std::size_t width_of(std::string_view text);
// What is too wide has "…" in place of its template and parameter lists, the inner ones first, and then of its middle.
std::string elide(std::string_view name, std::size_t width);
// Broken at spaces where there are any. There is always at least one line.
std::vector<std::string_view> wrap(std::string_view text, std::size_t width);

} // namespace pmubench
