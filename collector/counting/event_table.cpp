#include "collector/counting/event_table.h"

#include "analysis/derive/formula.h"
#include "analysis/model/ratios.h"
#include "collector/counting/part_layout.h"

#include <algorithm>
#include <set>

namespace pmubench {
namespace {

using EventSource = CountedEvent::Source;

EventSource usage_source_for(const Event& event) {
    if (event.explicit_levels || event.encodings.empty() || event.encodings.front().attr.type != PERF_TYPE_SOFTWARE) {
        return EventSource::none;
    }
    switch (event.encodings.front().attr.config) {
    case PERF_COUNT_SW_PAGE_FAULTS: return EventSource::page_faults;
    case PERF_COUNT_SW_PAGE_FAULTS_MIN: return EventSource::minor_faults;
    case PERF_COUNT_SW_PAGE_FAULTS_MAJ: return EventSource::major_faults;
    case PERF_COUNT_SW_CONTEXT_SWITCHES: return EventSource::context_switches;
    default: return EventSource::none;
    }
}

// On each CPU of its cpumask, since one that does not open would be left out of the sum.
CountedEvent settle_uncore_event(const Event& event, const Host& host) {
    CountedEvent counted{.event = event, .source = EventSource::machine, .error = ENOENT};
    for (const CounterGroup& group : uncore_plan(event)) {
        const int descriptor = host.kernel->open(group.members.front(), group.targets.front(), -1);
        counted.error = std::max(-descriptor, 0);
        if (descriptor < 0) {
            break;
        }
        host.kernel->close(descriptor);
    }
    if (counted.error != 0) {
        counted.give_up(counted.error == EACCES || counted.error == EPERM ? Missing::not_permitted
                                                                          : Missing::unsupported);
    }
    return counted;
}

CountedEvent settle_event(const Event& event, const Event* leader, bool regions, const Host& host) {
    if (event.system_wide) {
        return settle_uncore_event(event, host);
    }
    Probe probe = probe_event(event, host, leader);
    CountedEvent counted{.event = event, .error = probe.error, .narrowed = probe.narrowed};
    counted.event.encodings = std::move(probe.encodings);
    if (probe.narrowed) {
        counted.event.name = narrowed_name(event.name);
    }
    if (probe.missing != Missing::none) {
        const EventSource fallback = regions ? EventSource::none : usage_source_for(event);
        if (fallback == EventSource::none) {
            counted.give_up(probe.missing);
        } else {
            counted.source = fallback;
        }
    }
    // Debug registers run out as counters do.
    for (const Encoding& encoding : counted.event.encodings) {
        counted.event.needs_counter = counted.event.needs_counter || encoding.attr.type == PERF_TYPE_BREAKPOINT;
    }
    return counted;
}

// Where not even cycles are counted, no other event's 0 means anything.
void give_up_stuck_pmu(EventTable& table, const Host& host) {
    const auto is_stuck = [](const CountedEvent& counted) { return counted.error == stuck_at_zero; };
    if (std::any_of(table.events.begin(), table.events.end(), is_stuck) && probe_pmu(host).error == stuck_at_zero) {
        for (CountedEvent& counted : table.events) {
            if (counted.event.needs_counter && counted.source == EventSource::counter &&
                counted.event.encodings.front().attr.type != PERF_TYPE_BREAKPOINT) {
                counted.give_up(Missing::unsupported);
            }
        }
    }
}

// The task clock runs through the kernel's time too, whichever levels it is opened for.
CountedEvent region_cpu_time(const Host& host) {
    const Event clock{.name = metrics::cpu_time,
                      .encodings = {{{.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK}}},
                      .info = describe_metric(metrics::cpu_time),
                      .scale = 1e-9};
    CountedEvent counted = settle_event(clock, nullptr, true, host);
    counted.event.name = clock.name;
    counted.narrowed = false;
    return counted;
}

// Tells which events the value of a metric depends on.
class MetricInputs {
  public:
    MetricInputs(const EventTable& table, const std::vector<Definition>& definitions) : table_(table) {
        for (const StandardRatio& ratio : standard_ratios()) {
            definitions_[ratio.name] = ratio.definition();
        }
        for (const Definition& definition : definitions) {
            definitions_[definition.name] = definition;
        }
    }

    std::set<std::size_t> events_behind(std::vector<std::string> pending) const {
        const Vocabulary vocabulary{[this](std::string_view name) { return knows(name); }, {}};
        std::set<std::string> seen;
        std::set<std::size_t> events;
        while (!pending.empty()) {
            const std::string name = std::move(pending.back());
            pending.pop_back();
            if (const auto found = definitions_.find(name); found != definitions_.end() && seen.insert(name).second) {
                const Formula formula(found->second, vocabulary);
                pending.insert(pending.end(), formula.inputs().begin(), formula.inputs().end());
            }
            for (std::size_t index = 0; index < table_.events.size(); ++index) {
                if (names_metric(name, table_.events[index].event.name)) {
                    events.insert(index);
                }
            }
        }
        return events;
    }

  private:
    bool knows(std::string_view name) const {
        return definitions_.contains(name) ||
               std::any_of(table_.events.begin(), table_.events.end(),
                           [name](const CountedEvent& counted) { return names_metric(name, counted.event.name); });
    }

    const EventTable& table_;
    std::map<std::string, Definition, std::less<>> definitions_;
};

void mark_gated_and_shown(EventTable& table, const EventSelection& selection, const EventNeeds& needs) {
    const MetricInputs inputs(table, selection.definitions);
    std::vector<std::string> gates = needs.gates;
    std::vector<std::string> mentioned = needs.mentioned;
    for (const Definition& definition : selection.definitions) {
        if (needs.gates.empty() && definition.info.gated) {
            gates.push_back(definition.name);
        }
        if (find_standard_ratio(definition.name) == nullptr) {
            mentioned.push_back(definition.name);
        }
    }
    const std::set<std::size_t> gated = inputs.events_behind(gates);
    const std::set<std::size_t> read = inputs.events_behind(mentioned);
    std::set<std::string> names;
    for (std::size_t index = 0; index < table.events.size(); ++index) {
        CountedEvent& counted = table.events[index];
        counted.gated = gated.contains(index) || (needs.gates.empty() && counted.event.info.gated);
        counted.gated_by_user = gated.contains(index) && !needs.gates.empty();
        const bool asked_for =
            counted.event.named_by_user || needs.asked_for_metrics || gated.contains(index) || read.contains(index);
        // `cycles` may have become the `cycles:u` that was named too.
        counted.shown = names.insert(counted.event.name).second && (counted.source != EventSource::none || asked_for) &&
                        !counted.event.system_wide; // that is shown for the machine
    }
}

} // namespace

std::string narrowed_name(const std::string& name) {
    const std::size_t colon = name.rfind(':');
    const bool has_modifiers = colon != std::string::npos && names_metric(name.substr(0, colon), name);
    return name + (has_modifiers ? "u" : ":u");
}

EventTable make_event_table(const EventSelection& selection, const EventNeeds& needs, const Host& host) {
    EventTable table{.groups = selection.groups, .privilege = probe_privilege(host)};
    for (std::size_t index = 0; index < selection.events.size(); ++index) {
        table.events.push_back(
            settle_event(selection.events[index], selection.strict_leader_of(index), needs.regions, host));
    }
    if (needs.regions) {
        table.events.push_back(region_cpu_time(host));
    }
    give_up_stuck_pmu(table, host);
    mark_gated_and_shown(table, selection, needs);
    return table;
}

} // namespace pmubench
