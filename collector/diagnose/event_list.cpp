#include "collector/diagnose/event_list.h"

#include "analysis/base/text.h"
#include "collector/counting/probe.h"
#include "events/dictionary.h"
#include "events/selection.h"

#include <algorithm>
#include <array>
#include <fnmatch.h>

namespace pmubench {
namespace {

// Closing a tracepoint waits for every CPU, which takes tens of milliseconds.
constexpr std::size_t tried_tracepoint_limit = 20;

bool is_wanted_name(const EventDescription& entry, const std::string& pattern) {
    if (pattern.empty()) {
        return entry.kind != EventKind::vendor;
    }
    const std::string shell_pattern = pattern.find_first_of("*?[") == std::string::npos ? '*' + pattern + '*' : pattern;
    return name_of(entry.kind) == pattern || fnmatch(shell_pattern.c_str(), entry.name.c_str(), FNM_CASEFOLD) == 0;
}

Availability availability_of(const EventSelection& selection, std::size_t index, const Host& host) {
    const Probe probe = probe_event(selection.events[index], host, selection.strict_leader_of(index));
    if (probe.missing != Missing::none) {
        return probe.missing == Missing::not_permitted ? Availability::not_permitted : Availability::unsupported;
    }
    return probe.narrowed ? Availability::user_only : Availability::works;
}

// A metric needs all its events; a preset is of some use with any.
void try_listed_name(ListedName& listed, EventDictionary& dictionary, const Host& host) {
    const bool is_event = listed.kind != EventKind::metric && listed.kind != EventKind::preset;
    EventRequest request;
    (is_event ? request.events : request.metrics).push_back(listed.name);
    const EventSelection selection = select_events(request, dictionary);
    if (is_event) {
        listed.unit = selection.events.at(0).info.unit;
        listed.encodings = selection.events[0].encodings;
        listed.availability = availability_of(selection, 0, host);
        return;
    }
    listed.availability = Availability::works;
    bool any_opens = false;
    for (std::size_t i = 0; i < selection.events.size(); ++i) {
        const Availability availability = availability_of(selection, i, host);
        listed.events.push_back(selection.events[i].name);
        listed.availability = std::max(listed.availability, availability);
        any_opens = any_opens || availability <= Availability::user_only;
    }
    if (listed.kind == EventKind::preset && any_opens && listed.availability > Availability::user_only) {
        listed.availability = Availability::partly;
    }
}

std::vector<EventDescription> matching_names(const std::string& pattern, EventDictionary& dictionary) {
    std::vector<EventDescription> entries = dictionary.events();
    for (const std::string& name : pattern.empty() ? std::vector<std::string>() : dictionary.sources().tracepoints()) {
        entries.push_back({name, EventKind::tracepoint, ""});
    }
    for (const auto& more : {dictionary.metrics(), dictionary.presets()}) {
        entries.insert(entries.end(), more.begin(), more.end());
    }
    std::erase_if(entries, [&](const EventDescription& entry) { return !is_wanted_name(entry, pattern); });
    if (entries.empty() && dictionary.find_event(pattern)) {
        entries.push_back({pattern, EventKind::event, ""});
    }
    return entries;
}

} // namespace

std::string_view name_of(Availability availability) {
    static constexpr std::array<std::string_view, 6> names{"works",       "user-only",     "partly",
                                                           "unsupported", "not-permitted", "not-tried"};
    return names.at(static_cast<std::size_t>(availability));
}

std::vector<ListedName> list_events(const std::string& pattern, const Host& host) {
    EventDictionary dictionary(host.root);
    std::vector<ListedName> names;
    std::size_t tracepoints = 0;
    for (const EventDescription& entry : matching_names(pattern, dictionary)) {
        ListedName& listed = names.emplace_back(ListedName{entry});
        if (const auto definition =
                entry.kind == EventKind::metric ? dictionary.find_metric(entry.name) : std::nullopt) {
            listed.formula = definition->info.formula;
            listed.unit = definition->info.unit;
        }
        if (entry.kind == EventKind::tracepoint && ++tracepoints > tried_tracepoint_limit) {
            continue;
        }
        try {
            try_listed_name(listed, dictionary, host);
        } catch (const Error&) {
            listed.availability = Availability::unsupported; // -e or -M says why
        }
    }
    return names;
}

} // namespace pmubench
