#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pmubench {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
bool equals_ignoring_case(std::string_view a, std::string_view b);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& items, std::string_view separator);

// The whole text as a finite number in the C locale.
std::optional<double> parse_number(std::string_view text);

// "; did you mean 'X'?" for the nearest candidate, or "" when none is near.
std::string suggestion(std::string_view wanted, const std::vector<std::string>& candidates);

// Replaces each byte that is not part of valid UTF-8 with U+FFFD.
std::string valid_utf8(std::string_view text);
// Valid UTF-8 with control characters spelled out, as \n or \x1b, so that a terminal shows them as text.
std::string printable(std::string_view text);

} // namespace pmubench
