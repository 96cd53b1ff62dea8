#pragma once

#include "analysis/base/error.h"
#include "events/catalogue.h"
#include "events/encoder.h"

namespace pmubench {

// Every event, derived metric and preset that has a name on this machine. Preset files and libpfm4 are only
// loaded when a name needs them.
class EventDictionary {
  public:
    explicit EventDictionary(const std::string& root = "") : root_(root), encoder_(root) {}

    std::optional<Event> find_event(std::string_view name);
    std::optional<Definition> find_metric(std::string_view name);
    std::optional<Preset> find_preset(std::string_view name);

    std::vector<EventDescription> events(); // but for tracepoints, of which there are thousands
    std::vector<EventDescription> metrics();
    std::vector<EventDescription> presets();

    // Why `find_event` found nothing, with the nearest name.
    Error unknown_event(std::string_view name);

    EventSources& sources() { return encoder_.sources(); }
    const CpuIdentity& cpu();

  private:
    const Catalogue& catalogue();

    std::string root_;
    EventEncoder encoder_;
    std::optional<CpuIdentity> cpu_;
    std::optional<Catalogue> catalogue_;
};

std::vector<std::string> names_of(const std::vector<EventDescription>& entries);

} // namespace pmubench
