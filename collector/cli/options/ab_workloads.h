#pragma once

#include "collector/cli/options/measure_options.h"

namespace pmubench {

// What `ab` was asked to compare.
struct AbCommands {
    std::vector<std::string> wraps, names;
    std::string startup;
    bool shell = false;

    Options options();

    // One workload per variant, and with --startup a second one. Fills in the result's design.
    std::vector<Workload> workloads(const Invocation& invocation, const MeasureSettings& settings,
                                    Result& result) const;
};

} // namespace pmubench
