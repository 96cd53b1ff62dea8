#pragma once

#include "collector/engine/planned_request.h"

namespace pmubench {

struct Measured {
    Result result;
    std::string unsaved; // why it could not be written to the request's output
};

// Builds and measures, here or on Slurm, and saves. After an interrupt, the result holds what had finished.
Measured run_request(const Request& request, const Listener& listener = {});

// In a task that `run_request` submitted to Slurm, measures that task's part. False in any other process.
bool run_as_slurm_task(const Request& request);

} // namespace pmubench
