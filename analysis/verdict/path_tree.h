#pragma once

#include "analysis/verdict/aligned_stacks.h"

namespace pmubench {

// The paths that are large enough to be judged. Its leaves hold every cost once. It refers to the sides' columns.
class PathTree {
  public:
    struct Path {
        std::uint32_t node = 0; // of the aligned stacks
        bool own = false;       // not the node, but what is left of it beside the calls that are paths
        std::array<double, 2> mean{};
    };

    PathTree(const AlignedStacks& aligned, const StackSides& sides, double least_share);

    std::vector<Path> paths;     // the whole first, and callers before what they call
    std::vector<CallNode> calls; // the caller of each path

    double total(std::size_t side) const { return paths.front().mean.at(side); }
    std::size_t runs(std::size_t side) const { return columns_.at(side)->runs.size(); }
    double sample_weight(std::size_t side) const { return columns_.at(side)->sample_weight; }
    // The cost of each path in one run, without that of the paths below it.
    std::vector<double> leaf_costs(std::size_t side, std::size_t run) const;
    // A path that is all of its caller is no further chance of a false alarm.
    std::size_t distinct_paths() const;

  private:
    std::array<const StackColumn*, 2> columns_;
    std::array<std::vector<std::uint32_t>, 2> leaf_of_; // by a side's own nodes
};

} // namespace pmubench
