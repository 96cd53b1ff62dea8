#pragma once

#include "collector/measure/collector_shared.h"
#include "collector/measure/run_log.h"
#include "collector/spawn/hook_spawner.h"

namespace pmubench {

// Turns the executions of one workload into runs: hooks, passes, inspection and failures.
struct Measurement::Runs {
    Runs(Collector::Shared& collector, Workload work);

    // A failure, or none when an interrupt was the cause.
    struct Setback {
        std::optional<Failure> failure;
        bool of_hook = false; // which is never an expected failure
    };
    using Attempt = std::optional<Setback>; // empty when all went well

    Attempt run_hook(const char* option, const std::string& script, bool after_interrupt = false);
    Attempt judge(const Execution& execution, const Layout& layout, const std::string& what, Readings& readings);
    Attempt execute(const Layout& layout, const std::string& what, Readings& readings, Observer* observer = nullptr);
    bool record(const Attempt& attempt, std::size_t run);
    bool start();
    bool warm_up();
    std::vector<Layout> next_layouts() const;
    bool run_one();
    void run_batch(std::size_t count);
    std::size_t batch_size() const;
    bool can_go_on() const;
    double seconds_per_run() const { return timed_runs > 0 ? run_seconds / static_cast<double>(timed_runs) : estimate; }

    Collector::Shared& shared;
    Workload workload;
    Launch launch;
    RunLog log;
    HookSpawner hooks;
    bool is_set_up = false, halted = false, multiplex = false;
    std::optional<double> busy_seconds;
    double warmup_seconds = 0, run_seconds = 0, estimate = 0, rotation_seconds = 0;
    std::size_t timed_runs = 0;
};

} // namespace pmubench
