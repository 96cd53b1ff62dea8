#include "analysis/model/call_stacks_builder.h"

#include <algorithm>
#include <utility>

namespace pmubench {
namespace {

void sum_by_node(std::vector<StackCost>& costs) {
    std::ranges::stable_sort(costs, {}, &StackCost::node);
    std::size_t kept = 0;
    for (const StackCost& cost : costs) {
        if (kept > 0 && costs[kept - 1].node == cost.node) {
            costs[kept - 1].value += cost.value;
        } else {
            costs[kept++] = cost;
        }
    }
    costs.resize(kept);
}

std::vector<bool> nodes_with_cost(const CallStacks& stacks) {
    std::vector<bool> used(stacks.nodes.size());
    for (const StackColumn& column : stacks.columns) {
        for (const std::vector<StackCost>& run : column.runs) {
            for (const StackCost& cost : run) {
                for (std::uint32_t node = cost.node; node != CallNode::none && !used[node];
                     node = stacks.nodes[node].parent) {
                    used[node] = true;
                }
            }
        }
    }
    return used;
}

} // namespace

std::uint32_t CallStacksBuilder::frame(const Frame& frame) {
    const auto [place, is_new] = frames_.try_emplace(frame, static_cast<std::uint32_t>(stacks_.frames.size()));
    if (is_new) {
        stacks_.frames.push_back(frame);
    }
    return place->second;
}

std::uint32_t CallStacksBuilder::call(std::uint32_t parent, std::uint32_t frame) {
    const auto [place, is_new] =
        calls_.try_emplace(std::uint64_t{parent} << 32U | frame, static_cast<std::uint32_t>(stacks_.nodes.size()));
    if (is_new) {
        stacks_.nodes.push_back({parent, frame});
    }
    return place->second;
}

std::uint32_t CallStacksBuilder::path(std::span<const Frame> outermost_first) {
    std::uint32_t node = CallNode::none;
    for (const Frame& next : outermost_first) {
        node = call(node, frame(next));
    }
    return node;
}

std::size_t CallStacksBuilder::column(std::string_view metric, std::size_t runs, double sample_weight) {
    auto found = std::ranges::find(stacks_.columns, metric, &StackColumn::metric);
    if (found == stacks_.columns.end()) {
        found = stacks_.columns.insert(found, {std::string(metric), 0, {}});
    }
    found->sample_weight = std::max(found->sample_weight, sample_weight);
    found->runs.resize(std::max(found->runs.size(), runs));
    return static_cast<std::size_t>(found - stacks_.columns.begin());
}

void CallStacksBuilder::add(std::size_t column, std::size_t run, std::uint32_t node, double value) {
    std::vector<std::vector<StackCost>>& runs = stacks_.columns[column].runs;
    runs.resize(std::max(runs.size(), run + 1));
    if (value <= 0 || node == CallNode::none) {
        return;
    }
    std::vector<StackCost>& costs = runs[run];
    if (costs.size() == costs.capacity()) { // so that memory follows the paths, not the samples
        sum_by_node(costs);
        costs.reserve(2 * costs.size());
    }
    costs.push_back({node, value});
}

CallStacks CallStacksBuilder::finish() && {
    const std::vector<bool> used = nodes_with_cost(stacks_);
    std::vector<std::uint32_t> rank(stacks_.frames.size());
    std::uint32_t ranked = 0;
    for (const auto& entry : frames_) {
        rank[entry.second] = ranked++;
    }
    // Each node's calls stand together, the last name first, as the walk below takes them from the back.
    std::vector<std::uint32_t> calls;
    for (std::uint32_t node = 0; node < used.size(); ++node) {
        if (used[node]) {
            calls.push_back(node);
        }
    }
    const auto parent_of = [&](std::uint32_t node) { return stacks_.nodes[node].parent; };
    std::ranges::sort(calls, {},
                      [&](std::uint32_t node) { return std::pair(parent_of(node), ~rank[stacks_.nodes[node].frame]); });

    CallStacks sorted{.columns = std::move(stacks_.columns)};
    std::vector<std::uint32_t> new_node(used.size()), new_frame(rank.size(), CallNode::none), waiting;
    const auto queue_calls_of = [&](std::uint32_t parent) {
        waiting.insert(waiting.end(), std::ranges::lower_bound(calls, parent, {}, parent_of),
                       std::ranges::upper_bound(calls, parent, {}, parent_of));
    };
    for (queue_calls_of(CallNode::none); !waiting.empty();) {
        const std::uint32_t node = waiting.back();
        waiting.pop_back();
        const auto [parent, old_frame] = stacks_.nodes[node];
        if (new_frame[old_frame] == CallNode::none) {
            new_frame[old_frame] = static_cast<std::uint32_t>(sorted.frames.size());
            sorted.frames.push_back(std::move(stacks_.frames[old_frame]));
        }
        new_node[node] = static_cast<std::uint32_t>(sorted.nodes.size());
        sorted.nodes.push_back({parent == CallNode::none ? parent : new_node[parent], new_frame[old_frame]});
        queue_calls_of(node);
    }
    for (StackColumn& sorted_column : sorted.columns) {
        for (std::vector<StackCost>& run : sorted_column.runs) {
            for (StackCost& cost : run) {
                cost.node = new_node[cost.node];
            }
            sum_by_node(run);
            run.shrink_to_fit();
        }
    }
    return sorted;
}

} // namespace pmubench
