#pragma once

#include <set>
#include <string>

namespace pmubench::test {

// The path of every field of a report, such as "rows[].points[].x". What is inside `labels` and `geomean` is data.
std::set<std::string> json_fields(const std::string& report);

} // namespace pmubench::test
