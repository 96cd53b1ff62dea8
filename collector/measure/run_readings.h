#pragma once

#include "analysis/model/append_run.h"
#include "collector/counting/layout.h"
#include "collector/spawn/launch.h"

namespace pmubench {

using Readings = RunReadings;

// How much of a command's CPU time its counters were there for. The kernel removes them from a program that gains
// privilege, and they then read as if it had done nothing.
enum class CounterCoverage : std::uint8_t { whole, part, none };
CounterCoverage counter_coverage(const Execution& execution);

// What one execution measured: the times, the memory, the events that were counted in it, and those that never are.
// With `regions`, what cannot be told for a region is left out, and a region that was not closed is not counted.
Readings readings_of(const Execution& execution, const Layout& layout, const EventTable& table, bool regions);

// The metrics of a run, in the order in which they are shown.
std::vector<std::string> run_metrics(const EventTable& table, bool regions);

// Puts the columns with these names first, in this order, and `exec-status` last.
void order_columns(Series& series, const std::vector<std::string>& names);

} // namespace pmubench
