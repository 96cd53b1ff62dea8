#pragma once

#include "analysis/model/call_stacks.h"

#include <map>
#include <span>
#include <unordered_map>

namespace pmubench {

// Gathers stacks in any order. Each frame and each path is kept once.
class CallStacksBuilder {
  public:
    std::uint32_t frame(const Frame& frame);
    // The path that leads from `parent`, which is `CallNode::none` at the outside, into a frame.
    std::uint32_t call(std::uint32_t parent, std::uint32_t frame);
    std::uint32_t path(std::span<const Frame> outermost_first);
    // The metric's column, added if need be. It has at least that many runs, even if they cost nothing.
    std::size_t column(std::string_view metric, std::size_t runs, double sample_weight = 0);
    // Adds to the cost of the stacks that end at a node. Runs count from 0.
    void add(std::size_t column, std::size_t run, std::uint32_t node, double value);

    std::size_t node_count() const { return stacks_.nodes.size(); }
    // Paths that cost nothing are dropped, and the others are put in the order of their names.
    CallStacks finish() &&;

  private:
    CallStacks stacks_;
    std::map<Frame, std::uint32_t> frames_;
    std::unordered_map<std::uint64_t, std::uint32_t> calls_;
};

} // namespace pmubench
