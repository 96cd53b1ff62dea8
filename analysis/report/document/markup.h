#pragma once

#include <string>
#include <string_view>

namespace pmubench {

// Any bytes as one line of text for HTML or XML, in an element or a quoted attribute.
std::string escape_markup(std::string_view text);
// The same, keeping line breaks.
std::string escape_markup_lines(std::string_view text);

std::string backslash_before(std::string_view signs, std::string_view text);

} // namespace pmubench
