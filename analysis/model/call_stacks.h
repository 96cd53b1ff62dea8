#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pmubench {

// A function on a stack.
struct Frame {
    std::string module, function;
    bool inlined = false; // into the frame outside it

    // The outermost frame of a stack whose true start is unknown.
    static Frame cut_short() { return {"", "[cut short]"}; }
    auto operator<=>(const Frame&) const = default;
};

// A call path: its last frame, and the path that called it.
struct CallNode {
    static constexpr std::uint32_t none = UINT32_MAX;

    std::uint32_t parent = none; // an earlier node, or none for an outermost frame
    std::uint32_t frame = 0;
    bool operator==(const CallNode&) const = default;
};

// What the stacks that end at a node cost, without what they call.
struct StackCost {
    std::uint32_t node = 0;
    double value = 0; // in the metric's unit, scaled to the whole run
    bool operator==(const StackCost&) const = default;
};

struct StackColumn {
    std::string metric;
    double sample_weight = 0;                 // what one sample stands for; 0 where the costs are exact
    std::vector<std::vector<StackCost>> runs; // by node, without zeros; run i is run i of the functions
    bool operator==(const StackColumn&) const = default;
};

// The call stacks of a series, as a tree. `CallStacksBuilder` makes one.
struct CallStacks {
    std::vector<Frame> frames;
    std::vector<CallNode> nodes;      // depth-first
    std::vector<StackColumn> columns; // the one that matters most comes first

    bool empty() const { return columns.empty(); }
    const StackColumn* find(std::string_view metric) const;
    // The share of a column's cost that lies under `Frame::cut_short()`.
    double share_cut_short(const StackColumn& column) const;
    bool operator==(const CallStacks&) const = default;
};

} // namespace pmubench
