#pragma once

#include "events/event.h"
#include "events/sysfs.h"

namespace pmubench {

// Turns one event, spelled as for perf or libpfm4, into what perf_event_open needs.
class EventEncoder {
  public:
    explicit EventEncoder(std::string root = "") : sources_(std::move(root)) {}

    // Nothing for an unknown name. One that is malformed, or cannot be counted for a process, is an Error.
    std::optional<Event> encode(std::string_view name);
    // Every name that stands alone, but for tracepoints.
    std::vector<EventDescription> list() const;

    EventSources& sources() { return sources_; }

  private:
    std::optional<Event> encode_with_modifiers(std::string_view name);
    std::optional<Event> encode_pmu_syntax(std::string_view name);
    std::optional<Event> encode_sysfs_name(std::string_view name);
    std::optional<Event> encode_vendor_name(std::string_view name, std::string_view base, std::string& modifiers);
    Event encode_terms(const std::vector<Pmu>& pmus, std::string_view terms);
    Event for_each_core_type(const perf_event_attr& attr);

    EventSources sources_;
};

} // namespace pmubench
