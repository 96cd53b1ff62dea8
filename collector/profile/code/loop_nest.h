#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace pmubench {

// The loops of a graph. A loop is a set of nodes that all lead to each other, and its header is the one that is reached
// first. Its inner loops are the cycles that do not pass its header. A loop may have several ways in.
struct LoopNest {
    static constexpr std::size_t none = SIZE_MAX;
    static constexpr int deepest = 32; // what lies deeper counts as part of the loop at this depth

    struct Cycle {
        std::size_t header = 0, outer = none;
        int depth = 1;
    };
    std::vector<Cycle> loops;           // each after its outer loop
    std::vector<std::size_t> innermost; // of each node

    bool holds(std::size_t loop, std::size_t node) const;
};

LoopNest loop_nest_of(const std::vector<std::vector<std::size_t>>& successors, std::vector<std::size_t> entries);

} // namespace pmubench
