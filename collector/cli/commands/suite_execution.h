#pragma once

#include "collector/cli/commands/progress_bar.h"
#include "collector/cli/options/suite_options.h"
#include "collector/engine/request.h"

namespace pmubench {

// The settings of `run` or `ab`, and the two steps in which they differ.
struct MeasuringCommand {
    const SuiteSettings& suite;
    const MeasureSettings& measuring;
    GateOptions& gate;
    ViewSettings& view;
    ProgressBar& bar;
    MeasureSides measure;
    std::function<ExitCode(Result&)> report; // of the whole result, which has been saved
    const Result* baseline = nullptr;        // whose metrics a gate may also name
};

// Measures here or on Slurm, saves, and reports. With --dry-run it only prints the plan.
ExitCode execute_suite(const Suite& suite, const MeasuringCommand& command, const Invocation& invocation);

} // namespace pmubench
