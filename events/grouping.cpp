#include "events/grouping.h"

#include "analysis/model/event_name.h"

#include <algorithm>

namespace pmubench {
namespace {

// 0 for any other kind of event.
std::uint64_t raw_core_code(const Event& event) {
    const bool is_raw =
        event.needs_counter && !event.encodings.empty() && event.encodings[0].attr.type == PERF_TYPE_RAW;
    return is_raw ? event.encodings[0].attr.config : 0;
}

// From Ice Lake on, the codes 0x8000 to 0x8700 read fields of the PERF_METRICS register.
bool has_perf_metrics_code(const Event& event) {
    return (raw_core_code(event) & ~0x700ULL) == 0x8000;
}

} // namespace

std::optional<std::size_t> selected_event(const EventSelection& selection, std::string_view name) {
    std::vector<std::size_t> matches;
    for (std::size_t i = 0; i < selection.events.size(); ++i) {
        const std::string& event = selection.events[i].name;
        if (event == name) {
            return i;
        }
        if (names_metric(name, event)) {
            matches.push_back(i);
        }
    }
    return matches.size() == 1 ? std::optional(matches[0]) : std::nullopt;
}

void add_group(EventSelection& selection, EventGroup group) {
    if (group.members.size() > 1 && std::ranges::count(selection.groups, group.members, &EventGroup::members) == 0) {
        selection.groups.push_back(std::move(group));
    }
}

EventGroup leaderless_perf_metrics(const EventSelection& selection) {
    EventGroup group{.strict = true};
    for (std::size_t i = 0; i < selection.events.size(); ++i) {
        const auto holds_it = [&](const EventGroup& other) {
            return other.strict && std::ranges::count(other.members, i) > 0;
        };
        if (has_perf_metrics_code(selection.events[i]) && std::ranges::none_of(selection.groups, holds_it)) {
            group.members.push_back(i);
        }
    }
    return group;
}

std::optional<std::size_t> selected_slots(const EventSelection& selection) {
    std::optional<std::size_t> slots = selected_event(selection, "slots");
    for (std::size_t i = 0; !slots && i < selection.events.size(); ++i) { // the tables' TOPDOWN.SLOTS
        slots = raw_core_code(selection.events[i]) == 0x400 ? std::optional(i) : std::nullopt;
    }
    return slots;
}

void InputGrouper::add(const Formula& formula, bool is_grouped) {
    std::set<std::size_t>& members = counters_[formula.name()];
    for (const std::string& input : formula.inputs()) {
        if (const auto derived = counters_.find(input); derived != counters_.end()) {
            members.insert(derived->second.begin(), derived->second.end());
        } else if (const auto index = selected_event(selection_, input);
                   index && selection_.events[*index].needs_counter) {
            members.insert(*index);
        }
    }
    if (is_grouped) {
        add_group(selection_, {{members.begin(), members.end()}});
    }
}

} // namespace pmubench
