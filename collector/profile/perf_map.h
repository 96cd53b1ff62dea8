#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace pmubench {

struct Tally;

// The names that a perf map, with its lines of `START SIZE NAME`, gives to the addresses. Of several lines for an
// address the last counts. Lines of another form are skipped: the writer may have been killed.
std::map<std::uint64_t, std::string> names_in_perf_map(std::string_view text, std::set<std::uint64_t> addresses);

// One name for a function of node or Python, whatever its tier, its folder and its line: "parse (app.js)".
std::string generated_function_name(std::string_view listed);

// Fills in `generated_names` from the files /tmp/perf-PID.map that have been written since the run started.
void name_generated_code(Tally& tally, std::chrono::system_clock::time_point started);

} // namespace pmubench
