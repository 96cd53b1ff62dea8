#pragma once

#include "collector/cli/options/command.h"
#include "collector/measure/measurement.h"

namespace pmubench {

// The options that say what to count and how to run, shared by `run`, `ab` and a suite's [defaults].
struct MeasureSettings {
    MeasureOptions measure; // the caller adds `gates` and `events.definitions`, which other options set
    Workload workload;      // without a command: --name, --label, the hooks, --input, --timeout, --ignore-failure
    std::string commit, machine;
    std::string output;

    Options options();
    void check() const; // that the output can be written, before any work is done

    // `workload` with this command, named after it unless --name was given.
    Workload workload_for(std::vector<std::string> command) const;
    void save(const Result& result) const; // to -o, if given
    // The runs are still reported when they cannot be saved, and saved when they cannot be reported.
    ExitCode save_and_report(const Result& result, const std::function<ExitCode()>& report) const;
};

} // namespace pmubench
