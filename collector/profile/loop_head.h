#pragma once

#include "collector/profile/binary.h"
#include "collector/profile/code/flow_graph.h"
#include "collector/profile/code/loop_nest.h"

namespace pmubench {

// Where a loop is written.
struct LoopHead {
    std::vector<SourceLine> calls; // through which it was inlined, the outermost first
    SourceLine line;
};

// For each loop of the nest; nothing for one that the debug information does not cover.
std::vector<std::optional<LoopHead>> loop_heads(Binary& binary, const FlowGraph& graph, const LoopNest& nest);

} // namespace pmubench
