#pragma once

#include "analysis/model/profile.h"

#include <array>

namespace pmubench {

// One side's stacks in one metric.
struct StackSide {
    const Profile* profile = nullptr;
    const StackColumn* column = nullptr;
};
using StackSides = std::array<StackSide, 2>; // the baseline first, as in every such array

// Both sides' calls in one tree, matched by the names of their functions.
struct AlignedStacks {
    std::vector<std::string> names;
    std::vector<CallNode> nodes;                       // depth-first; the first is the whole program
    std::array<std::vector<std::uint32_t>, 2> node_of; // where each node of a side went
    std::array<std::vector<double>, 2> inclusive;      // by node: the mean of a run
};

// What helps to tell a call that the other side has inlined from a new one.
struct AlignmentHints {
    double drift = 1;          // multiplies the baseline's costs
    bool instrumented = false; // new calls in the candidate are what is expected
};

// Recursion is folded, and a call that one side has inlined is taken out of the other.
AlignedStacks align_stacks(const StackSides& sides, AlignmentHints hints = {});

} // namespace pmubench
