#pragma once

#include "collector/engine/bisect/bisect.h"

namespace pmubench {

// Bisects a machine's open regressions that have no answer yet, oldest first, and profiles each culprit. Every step is
// stored, so whatever stops it, the next call goes on from there. The history is open only between measurements.
void search_for_culprits(const std::string& history, const std::string& machine, const Request& request,
                         const BisectListener& listener, Clock::time_point deadline);

} // namespace pmubench
