#include "collector/spawn/run_process.h"

#include "collector/spawn/spawner.h"

namespace pmubench {

ProcessResult run_process(const Process& process, bool after_interrupt) {
    Execution execution = Spawner().run({.process = process, .after_interrupt = after_interrupt}).front();
    ProcessResult result;
    static_cast<ProcessOutput&>(result) = std::move(execution.output);
    result.ending = execution.ending;
    result.seconds = execution.usage.wall_seconds;
    if (!result.ending.succeeded()) {
        result.failure = describe(result.ending, process);
    }
    return result;
}

} // namespace pmubench
