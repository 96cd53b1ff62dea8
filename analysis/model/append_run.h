#pragma once

#include "analysis/model/result.h"

#include <functional>

namespace pmubench {

using RunReadings = std::vector<std::pair<std::string, Reading>>;

// Adds a run to a series. Every column stays as long as the others, whichever metrics the run lacks or brings, and of
// two readings of one metric the first counts. A reader of files is told of the gaps as they are filled, so that it
// can refuse a file before they fill the memory.
void append_run(
    Series& series, const RunReadings& readings, State state,
    const std::function<void(std::size_t)>& count_gaps = [](std::size_t) {});

} // namespace pmubench
