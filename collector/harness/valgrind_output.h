#pragma once

#include "analysis/base/descriptor.h"

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace pmubench {

using SimulatedCounts = std::map<std::string, double>; // by Valgrind's event names
void add_counts(SimulatedCounts& sum, const SimulatedCounts& more);

// The totals of one file that cachegrind wrote; none when the file is incomplete.
SimulatedCounts parse_cachegrind_totals(std::string_view text);

// An inotify descriptor that never blocks, and the events that it has so far.
Descriptor watch_folder(const std::string& folder, std::uint32_t kinds);
void read_folder_events(const Descriptor& events,
                        const std::function<void(std::uint32_t kinds, std::string_view name)>& visit);

// Learns of every fork and exec, however it is made, from Valgrind's opening of the log PID.log at each.
class ProcessWatch {
  public:
    struct Census {
        std::vector<std::string> with_own_program; // the ids of the first process, and of those that called exec
        std::vector<std::string> copies;           // and of those that only forked
        std::size_t forks = 0, execs = 0;
        bool overflowed = false;
    };

    explicit ProcessWatch(const std::string& folder);
    Census take(); // of what has happened since the last call

  private:
    Descriptor events_;
};

// What cachegrind cannot count, from the dumps that callgrind made before each fork and exec and at each end: the
// programs that an exec replaced, and the children of a fork from there on.
struct PartialPrograms {
    SimulatedCounts counts;
    std::size_t forks = 0, execs = 0; // those that came after a dump
};
PartialPrograms parse_callgrind_dumps(std::string_view text); // nothing when they are damaged

} // namespace pmubench
