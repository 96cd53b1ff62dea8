#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Figures as people read them. None of these depends on the locale.
namespace pmubench {

// A unit for display only: a ratio that reads best as a percentage.
inline constexpr const char* percent_unit = "percent";

// Four significant digits in the unit that suits: "12.34 ms", "1.500 MiB", "12,345", "2.147 G".
std::string format_quantity(double value, std::string_view unit);
std::string format_difference(double value, std::string_view unit); // with its sign
std::string format_percent(double fraction);                        // "40%", "2.5%"
std::string format_change(double ratio);                            // "+12.3%", and "82.0×" from ten times up
std::string format_factor(double ratio);                            // "1.25×"
std::string format_count(std::size_t count);                        // "12,345"
std::string count_of(std::size_t count, std::string_view noun);     // "1 run", "10 runs"

} // namespace pmubench
