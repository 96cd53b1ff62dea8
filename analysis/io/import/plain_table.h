#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

// What the plain table's reader and its writer share.
namespace pmubench::plain_table {

// Every other column is a label.
inline const std::initializer_list<std::string_view> titles = {"benchmark", "metric", "run",  "value",  "unit",
                                                               "better",    "commit", "time", "machine"};
// Before a label's name in a title, it keeps the name exactly as it is.
inline constexpr std::string_view label_mark = "label:";

// Text as a cell that neither a spreadsheet nor a CI log obeys, and back.
std::string guarded(std::string_view text);
std::string unguarded(std::string_view cell);

} // namespace pmubench::plain_table
