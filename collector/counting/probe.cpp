#include "collector/counting/probe.h"

#include "collector/counting/common_events.h"
#include "collector/counting/trial.h"
#include "events/encoder.h"

#include <algorithm>

namespace pmubench {
namespace {

bool is_refusal(int error) {
    return error == EACCES || error == EPERM;
}

perf_event_attr for_user_space(perf_event_attr attr) {
    attr.exclude_kernel = 1;
    attr.exclude_hv = 1;
    return attr;
}

// These happen only in the kernel, so that for user space they would open, and read 0.
bool happens_only_in_kernel(const perf_event_attr& attr) {
    return attr.type == PERF_TYPE_TRACEPOINT ||
           (attr.type == PERF_TYPE_SOFTWARE &&
            (attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES || attr.config == PERF_COUNT_SW_CPU_MIGRATIONS ||
             attr.config == PERF_COUNT_SW_CGROUP_SWITCHES));
}

// Some hypervisors offer counters that never move, or only a few that do. A 0 shows that only for an event that was
// caused, or that the CPU disowns; an older kernel may not know that it has it, so that one is tried too.
bool is_stuck_at_zero(const Event& event, const Encoding& encoding, const Host& host) {
    perf_event_attr attr = for_user_space(encoding.attr); // whichever levels are wanted, only this one can be moved
    attr.exclude_user = 0;
    attr.exclude_host = 0;
    const auto is_disowned = [&] {
        EventSources sources(host.root);
        return std::ranges::any_of(sources.cores(), [&](const Pmu& core) { return core.omits_common_event(attr); });
    };
    return event.needs_counter && (is_common_event(event.name, attr) || is_disowned()) &&
           runs_without_counting(host, attr, encoding.pmu);
}

int try_opening(const Host& host, const std::vector<perf_event_attr>& group) {
    return opening_error(host, {{group}});
}

// The leader's encoding for the same core type, in a form that opens.
std::vector<perf_event_attr> leading_part(const Probe& leader, const Encoding& member) {
    for (const Encoding& encoding : leader.encodings) {
        if (encoding.pmu == member.pmu) {
            return {encoding.attr};
        }
    }
    return {};
}

// 0, or the errno. The encoding is left in the form that opens.
int try_encoding(const Event& event, Encoding& encoding, const Host& host, const Probe& leader) {
    const int error = try_opening(host, {encoding.attr});
    if (error != EINVAL && error != EOPNOTSUPP) {
        return error == 0 && is_stuck_at_zero(event, encoding, host) ? stuck_at_zero : error;
    }
    std::vector<perf_event_attr> group = leading_part(leader, encoding);
    group.push_back(encoding.attr);
    if (group.size() > 1 && try_opening(host, group) == 0) {
        return 0;
    }
    // Apple's cores cannot count in a virtual machine, and their driver wants to hear that this is not expected.
    encoding.attr.exclude_guest = 1;
    return encoding.attr.exclude_host == 0 && try_opening(host, {encoding.attr}) == 0 ? 0 : error;
}

Probe probe_as(const Event& event, const Host& host, const Probe& leader, bool narrowed) {
    Probe probe{.error = ENOENT, .narrowed = narrowed};
    for (Encoding encoding : event.encodings) {
        if (narrowed) {
            encoding.attr = for_user_space(encoding.attr);
        }
        const int error = try_encoding(event, encoding, host, leader);
        if (error == 0) {
            probe.encodings.push_back(encoding);
        } else if (!is_refusal(probe.error)) {
            probe.error = error;
        }
    }
    if (!probe.encodings.empty()) {
        probe.error = 0;
    } else {
        probe.missing = is_refusal(probe.error) ? Missing::not_permitted : Missing::unsupported;
    }
    return probe;
}

} // namespace

std::string_view name_of(Privilege privilege) {
    return privilege == Privilege::kernel ? "kernel" : privilege == Privilege::user ? "user" : "none";
}

Privilege probe_privilege(const Host& host) {
    const perf_event_attr attr{.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK};
    if (try_opening(host, {attr}) == 0) {
        return Privilege::kernel;
    }
    return try_opening(host, {for_user_space(attr)}) == 0 ? Privilege::user : Privilege::none;
}

Probe probe_event(const Event& event, const Host& host, const Event* leader) {
    const Probe leading = leader != nullptr ? probe_event(*leader, host) : Probe{};
    Probe whole = probe_as(event, host, leading, false);
    if (whole.missing != Missing::not_permitted || event.explicit_levels ||
        happens_only_in_kernel(event.encodings.front().attr)) {
        return whole;
    }
    Probe narrowed = probe_as(event, host, leading, true);
    narrowed.narrowed = narrowed.missing == Missing::none;
    // A PMU that cannot tell user space from the kernel answers like this; with privilege it would count.
    return narrowed.error == EINVAL || narrowed.error == EOPNOTSUPP ? whole : narrowed;
}

Probe probe_pmu(const Host& host) {
    return probe_event(EventEncoder(host.root).encode("cycles").value_or(Event{}), host);
}

std::size_t usable_counters(const Event& event, const Host& host) {
    constexpr std::size_t most_counters = 64;
    std::optional<std::size_t> least;
    for (const Encoding& encoding : probe_event(event, host).encodings) {
        CounterPlan copies;
        do {
            copies.push_back({{encoding.attr}});
        } while (copies.size() <= most_counters && counted_at_once(host, copies, encoding.pmu));
        least = std::min(copies.size() - 1, least.value_or(most_counters));
    }
    return least.value_or(0);
}

} // namespace pmubench
