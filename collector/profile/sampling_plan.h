#pragma once

#include "collector/profile/options.h"
#include "collector/system/kernel.h"
#include "events/event.h"

namespace pmubench {

struct SampledEvent {
    std::string name;
    MetricInfo info;
    double scale = 1;                   // from a raw count to `info.unit`
    std::vector<perf_event_attr> attrs; // one per core type, ready to open
    bool is_clock = false;
    bool user_only = false;
    bool is_wait = false; // off-cpu: each wait is timed
};

struct SamplingPlan {
    std::vector<SampledEvent> events; // the first tells where the time goes
    perf_event_attr tracker{};        // counts nothing; owns a CPU's ring and reports mappings, forks and exits
    std::vector<Note> notes;
    Host host;
    bool keeps_stacks = false;

    bool copies_stacks() const { return keeps_stacks || tracker.context_switch != 0; }
};

// The kernel refuses more than its limit, and lowers that by itself when samples take too long.
std::uint64_t allowed_frequency(std::uint64_t wanted, const Host& host);

// Leaves alone the events that are sampled less often already, and those of which every one is taken.
void lower_frequency(SamplingPlan& plan, std::uint64_t frequency);

// Finds out by trial what can be sampled here. What was asked for and cannot be is an error.
SamplingPlan plan_sampling(const ProfileOptions& options, const Host& host = {});

} // namespace pmubench
