#pragma once

#include "analysis/base/text_input.h"
#include "collector/harness/simulated_metrics.h"

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace pmubench {

// One file that callgrind wrote with --dump-instr=yes --dump-line=no --compress-mangled=yes.
struct CallgrindDump {
    // The number that the caller gives to the code at an address of a module, whose path is "???" when unknown.
    using Place = std::uint32_t;
    using PlaceFinder = std::function<Place(const std::string& module, std::uint64_t address)>;

    struct Context {
        std::vector<Place> functions;         // where it and its callers start, the outermost first
        std::map<Place, SimulatedCost> costs; // without those of its calls
    };
    std::vector<Context> contexts;
    SimulatedCost total;
    std::string header; // from `part:` to `summary:`
};

// Nothing when the file is damaged or incomplete: its costs must add up to its last line.
std::optional<CallgrindDump> read_callgrind_dump(TextInput& input, const CallgrindDump::PlaceFinder& place_of);

} // namespace pmubench
