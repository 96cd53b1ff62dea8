#pragma once

#include "collector/counting/probe.h"
#include "events/selection.h"

namespace pmubench {

// An event as it will be counted on this machine.
struct CountedEvent {
    // `wait4` stands in for a few events where perf_event cannot give them. Uncore events are of the `machine`.
    enum class Source : std::uint8_t {
        counter,
        none,
        page_faults,
        minor_faults,
        major_faults,
        context_switches,
        machine
    };

    Event event; // with `:u` in its name if narrowed, and the encodings that open
    Source source = Source::counter;
    Missing missing = Missing::none; // why, for Source::none
    int error = 0;                   // and the errno behind that
    bool narrowed = false;
    bool gated = false;         // it decides the exit code, or is read by a formula that does
    bool gated_by_user = false; // and not by default
    bool shown = true;          // false for a default event that cannot be counted, and for a duplicate

    void give_up(Missing why) {
        source = Source::none;
        missing = why;
    }
};

struct EventTable {
    std::vector<CountedEvent> events; // in the order of the selection, so that its groups still apply
    std::vector<EventGroup> groups;
    Privilege privilege = Privilege::none;
    std::size_t copies = 1; // of each counter on one core: the command's, and those of the machine or a cgroup
};

struct EventNeeds {
    std::vector<std::string> gates;     // empty for the default gates
    bool asked_for_metrics = false;     // with -M: the events are not just the default ones
    bool regions = false;               // `cpu-time` becomes an event, and what wait4 tells is of no use
    std::vector<std::string> mentioned; // metrics whose events are shown even where they cannot be counted
};

// Tries each event, and settles how it is counted.
EventTable make_event_table(const EventSelection& selection, const EventNeeds& needs, const Host& host);

// "cycles" becomes "cycles:u", and "cycles:p" becomes "cycles:pu".
std::string narrowed_name(const std::string& name);

} // namespace pmubench
