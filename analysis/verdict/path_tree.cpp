#include "analysis/verdict/path_tree.h"

#include "analysis/model/inclusive.h"

namespace pmubench {

PathTree::PathTree(const AlignedStacks& aligned, const StackSides& sides, double least_share)
    : columns_{sides[0].column, sides[1].column} {
    const auto& [before, after] = aligned.inclusive;
    std::vector<std::uint32_t> path_of; // the node's own, or that of its nearest caller that has one
    std::vector<bool> calls_paths;
    for (std::uint32_t node = 0; node < aligned.nodes.size(); ++node) {
        const std::uint32_t caller = node == 0 ? CallNode::none : path_of[aligned.nodes[node].parent];
        if (node > 0 && before[node] <= least_share * before[0] && after[node] <= least_share * after[0]) {
            path_of.push_back(caller);
            continue;
        }
        if (node > 0) {
            calls_paths[caller] = true;
        }
        path_of.push_back(static_cast<std::uint32_t>(paths.size()));
        paths.push_back({node});
        calls.push_back({caller});
        calls_paths.push_back(false);
    }
    std::vector<std::uint32_t> leaf_of_path;
    for (std::uint32_t path = 0; path < calls_paths.size(); ++path) {
        leaf_of_path.push_back(calls_paths[path] ? static_cast<std::uint32_t>(paths.size()) : path);
        if (calls_paths[path]) {
            paths.push_back({paths[path].node, true});
            calls.push_back({path});
        }
    }
    for (const std::size_t side : {0, 1}) {
        const std::vector<double> own = own_costs(sides[side].profile->stacks, *sides[side].column);
        std::vector<double> of_leaves(paths.size());
        for (std::size_t node = 0; node < own.size(); ++node) {
            leaf_of_[side].push_back(leaf_of_path[path_of[aligned.node_of[side][node]]]);
            of_leaves[leaf_of_[side].back()] += own[node];
        }
        const std::vector<double> means = with_callees(calls, std::move(of_leaves));
        for (std::size_t path = 0; path < paths.size(); ++path) {
            paths[path].mean[side] = means[path];
        }
    }
}

std::vector<double> PathTree::leaf_costs(std::size_t side, std::size_t run) const {
    std::vector<double> costs(paths.size());
    for (const StackCost& cost : columns_.at(side)->runs[run]) {
        costs[leaf_of_.at(side)[cost.node]] += cost.value;
    }
    return costs;
}

std::size_t PathTree::distinct_paths() const {
    constexpr double nearly_all = 0.98;
    constexpr double next_to_nothing = 0.002;
    const auto size_of = [&](std::size_t path) { return paths[path].mean[0] + paths[path].mean[1]; };
    std::size_t count = 1;
    for (std::size_t path = 1; path < paths.size(); ++path) {
        const double size = size_of(path);
        count += size < nearly_all * size_of(calls[path].parent) && size > next_to_nothing * size_of(0) ? 1 : 0;
    }
    return count;
}

} // namespace pmubench
