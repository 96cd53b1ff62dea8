#pragma once

#include "collector/counting/counter_set.h"
#include "collector/spawn/inside.h"
#include "collector/system/clock.h"
#include "collector/system/process.h"

namespace pmubench {

// The named pipes through which a program marks its regions.
struct RegionPipes {
    std::string control, acknowledge;
    bool in_use() const { return !control.empty(); }
};

// An order to the spawner: to execute a process once or several times.
struct Launch {
    Process process;
    std::size_t executions = 1;
    std::vector<CounterPlan> plans; // taken in turn; none when it is not measured
    CounterPlan other_plan;         // groups with targets of their own, counted while the command or its regions run
    std::vector<pid_t> awaited{};   // of those targets, the ones that may finish their work before they are read
    std::optional<CpuSet> cpus;
    RegionPipes regions;
    InsideOrder inside;
    bool no_aslr = false;
    bool ignore_failure = false;  // go on after an execution that crashed or exited badly
    bool keep_orphans = false;    // what it leaves running lives as long as the spawner
    bool is_service = false;      // it may go into the background; the end of both its outputs is kept, as one
    bool after_interrupt = false; // start although an interrupt has come

    // Spawner::run fills these in.
    std::string program;
    bool observed = false;

    bool looks_inside() const { return inside.in_use() && !plans.empty() && !observed; }
    bool accepts(const Ending& ending) const {
        return ending.succeeded() || (ignore_failure && ending.ended_by_itself());
    }
};

// What the clock and wait4 tell, without any privilege, of a command and of the processes that it orphaned.
struct Usage {
    double wall_seconds = 0;
    std::int64_t user_us = 0, system_us = 0, max_rss_bytes = 0;
    std::int64_t minor_faults = 0, major_faults = 0, context_switches = 0;
};

struct RegionTally {
    std::size_t entered = 0;
    bool left_open = false;
    double wall_seconds = 0;
};

// What a command left running when it ended. Nobody looks at what is kept, so that is `idle`.
enum class Leftovers : std::uint8_t { none, idle, working };

struct Execution {
    Ending ending;
    Usage usage;
    RegionTally regions;
    Leftovers leftovers = Leftovers::none;
    std::vector<Count> counts, other_counts; // in the order of its plans
    ProcessOutput output;
    InsideCounts inside{};
};

} // namespace pmubench
