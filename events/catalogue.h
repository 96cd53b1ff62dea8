#pragma once

#include "analysis/base/embedded.h"
#include "analysis/model/metric.h"
#include "events/cpu.h"

#include <vector>

namespace pmubench {

// A name that a preset file gives to an event.
struct NamedEvent {
    std::string code; // as for -e
    std::string pmu;  // on a hybrid CPU, the only core type that the code is meant for
    std::string description;
};

struct NamedMetric {
    Definition definition;
    std::string description;
};

// Each list names events and derived metrics.
struct Preset {
    std::string description;
    std::vector<std::string> always;
    std::vector<std::string> where_available; // left out on a CPU for which no file defines them
    std::vector<std::string> fallback;        // for a CPU that has none of `where_available`
};

// What the preset files offer for one CPU. docs/events.md describes their format.
struct Catalogue {
    std::map<std::string, NamedEvent, std::less<>> events;
    std::map<std::string, NamedMetric, std::less<>> metrics;
    std::map<std::string, Preset, std::less<>> presets;
};

// The built-in files, then the user's. A later entry replaces an earlier one of the same name.
Catalogue load_catalogue(const CpuIdentity& cpu);

// This one is not in a file, so that a plain run parses none.
Preset default_preset();

std::vector<EmbeddedFile> preset_files();

} // namespace pmubench
