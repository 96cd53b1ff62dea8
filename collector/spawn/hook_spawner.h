#pragma once

#include "collector/spawn/spawner.h"

namespace pmubench {

// Starts the hooks of one benchmark, keeps what they leave running, and finds out whether that works during the runs.
class HookSpawner {
  public:
    // Afterwards it waits up to a second for a server to finish starting.
    Execution run(Launch hook);
    // Whether a hook has left something running. Runs must then be announced one by one.
    bool has_servers() const { return has_servers_; }
    // To be called before each execution of the measured command.
    void announce_run();
    // Ends the servers. Gives their CPU seconds for each execution, unless they were idle or only starting.
    std::optional<double> stop();

  private:
    // From the start of one execution to that of the next, or of a hook: a server may go on after its client's exit.
    struct Period {
        double seconds = 0, cpu_seconds = 0;
    };

    double cpu_seconds() const;
    void end_period();
    void await_rest();

    Spawner spawner_;
    std::optional<CounterSet> clock_;
    bool has_servers_ = false, never_rests_ = false;
    std::optional<Clock::time_point> period_start_;
    double cpu_at_start_ = 0;
    std::vector<Period> periods_;
};

} // namespace pmubench
