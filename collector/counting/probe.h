#pragma once

#include "collector/system/kernel.h"
#include "events/event.h"

#include <cerrno>

namespace pmubench {

enum class Privilege : std::uint8_t { none, user, kernel };
std::string_view name_of(Privilege privilege);

// What perf_event lets this process count, found by trying.
Privilege probe_privilege(const Host& host = {});

// Stands for the errno of an event that opens and runs, but never moves.
inline constexpr int stuck_at_zero = ENODATA;

// Whether and how an event can be counted here.
struct Probe {
    Missing missing = Missing::none; // `unsupported` or `not_permitted` when it cannot
    int error = 0;                   // the errno behind `missing`
    bool narrowed = false;           // it opens for user space only
    std::vector<Encoding> encodings; // those that open, as they must be opened
};

// An event that opens only in a group, such as Intel's top-down metrics, is given its leader.
Probe probe_event(const Event& event, const Host& host = {}, const Event* leader = nullptr);

// `cycles`, which every PMU has.
Probe probe_pmu(const Host& host);

// How many copies of a hardware event the PMU counts at once, found by trial; on a hybrid CPU, the least of any core
// type. A generic `branch-misses` finds the general counters, since no fixed counter takes it. 0 if it does not open.
std::size_t usable_counters(const Event& event, const Host& host = {});

} // namespace pmubench
