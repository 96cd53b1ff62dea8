#pragma once

#include "collector/measure/measurement.h"
#include "collector/spawn/hook_spawner.h"

namespace pmubench {

// A failure, or none when an interrupt was the cause.
struct Setback {
    std::optional<Failure> failure;
    bool of_hook = false; // which is never an expected failure
};
using Attempt = std::optional<Setback>; // empty when all went well

// The user's shell commands around the runs of a workload. What they leave running lives as long as this.
class Hooks {
  public:
    Hooks(const Workload& workload, const MeasureOptions& options) : workload_(workload), options_(options) {}

    Attempt set_up();
    bool is_set_up() const { return is_set_up_; }
    // The run counts from 1, and is 0 for an execution that is not counted, such as a warm-up.
    Attempt prepare(std::size_t run) { return execute("prepare", workload_.prepare, run); }
    // Only after a set-up that succeeded, but then even after an interrupt.
    std::optional<Failure> clean_up();
    HookSpawner& spawner() { return spawner_; }

  private:
    Attempt execute(const char* option, const std::string& script, std::size_t run = 0, bool after_interrupt = false);

    const Workload& workload_;
    const MeasureOptions& options_;
    HookSpawner spawner_;
    bool is_set_up_ = false;
};

} // namespace pmubench
