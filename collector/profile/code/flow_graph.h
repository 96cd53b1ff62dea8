#pragma once

#include "collector/profile/code/code_image.h"

namespace pmubench {

// The control-flow graph of a function. Node i is instruction i. Further nodes stand for jump tables, so that many
// jumps through one table need no edge to each of its targets.
struct FlowGraph {
    std::vector<Instruction> instructions; // by address
    std::vector<std::vector<std::size_t>> successors;
    std::vector<std::size_t> entries; // the start of each part, the largest part first

    std::optional<std::size_t> node_at(std::uint64_t address) const;
};

// The parts are those of one function, such as its body and its cold code.
FlowGraph flow_graph_of(const CodeImage& image, std::vector<CodeRange> parts);

} // namespace pmubench
