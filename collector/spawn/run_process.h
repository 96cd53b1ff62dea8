#pragma once

#include "collector/system/process.h"

namespace pmubench {

struct ProcessResult : ProcessOutput {
    Ending ending;
    double seconds = 0;
    std::string failure; // `describe(ending)`, or empty when it succeeded
};

// Runs it unmeasured, and then ends whatever it left running. Failing to start is a result, not an error.
// Once an interrupt has come, nothing starts but what is meant to run `after_interrupt`.
ProcessResult run_process(const Process& process, bool after_interrupt = false);

} // namespace pmubench
