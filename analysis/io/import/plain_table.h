#pragma once

#include <initializer_list>
#include <string_view>

// What the plain table's reader and its writer share.
namespace pmubench::plain_table {

// Every other column is a label.
inline const std::initializer_list<std::string_view> titles = {"benchmark", "metric", "run",  "value",  "unit",
                                                               "better",    "commit", "time", "machine"};
// Before a label's name in a title, it keeps the name exactly as it is.
inline constexpr std::string_view label_mark = "label:";

// Whether a spreadsheet would take the text for a formula, but for apostrophes before it. Such text is written with
// one more apostrophe, so the reader always drops exactly one.
inline bool resembles_formula(std::string_view text) {
    const std::size_t first = text.find_first_not_of('\'');
    return first != std::string_view::npos &&
           std::string_view("=+-@\t\r\n").find(text[first]) != std::string_view::npos;
}

} // namespace pmubench::plain_table
