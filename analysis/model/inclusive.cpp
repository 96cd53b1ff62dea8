#include "analysis/model/inclusive.h"

#include "analysis/base/text.h"

namespace pmubench {

std::vector<double> own_costs(const CallStacks& stacks, const StackColumn& column) {
    std::vector<double> own(stacks.nodes.size());
    for (const std::vector<StackCost>& run : column.runs) {
        for (const StackCost& cost : run) {
            own[cost.node] += cost.value;
        }
    }
    for (double& cost : own) {
        cost /= column.runs.empty() ? 1 : static_cast<double>(column.runs.size());
    }
    return own;
}

std::vector<double> with_callees(std::span<const CallNode> nodes, std::vector<double> own) {
    for (std::size_t node = nodes.size(); node-- > 0;) {
        if (nodes[node].parent != CallNode::none) {
            own[nodes[node].parent] += own[node];
        }
    }
    return own;
}

std::vector<double> costs_under_frames(std::span<const CallNode> nodes, std::span<const double> inclusive,
                                       std::size_t frames) {
    std::vector<double> costs(frames);
    std::vector<std::uint32_t> path, times_on_path(frames);
    for (std::uint32_t node = 0; node < nodes.size(); ++node) {
        for (; !path.empty() && path.back() != nodes[node].parent; path.pop_back()) {
            --times_on_path[nodes[path.back()].frame];
        }
        path.push_back(node);
        if (times_on_path[nodes[node].frame]++ == 0) {
            costs[nodes[node].frame] += inclusive[node];
        }
    }
    return costs;
}

std::map<Site, double> inclusive_costs(const CallStacks& stacks, const StackColumn& column) {
    std::map<Site, std::uint32_t> numbers;
    std::vector<std::uint32_t> function_of;
    for (const Frame& frame : stacks.frames) {
        const auto next = static_cast<std::uint32_t>(numbers.size());
        function_of.push_back(numbers.try_emplace(Site{frame.module, frame.function, ""}, next).first->second);
    }
    std::vector<CallNode> nodes = stacks.nodes;
    for (CallNode& node : nodes) {
        node.frame = function_of[node.frame];
    }
    const std::vector<double> costs =
        costs_under_frames(nodes, with_callees(nodes, own_costs(stacks, column)), numbers.size());
    std::map<Site, double> by_site;
    for (const auto& [site, number] : numbers) {
        by_site.emplace_hint(by_site.end(), site, costs[number]);
    }
    return by_site;
}

InclusiveCosts::InclusiveCosts(const CallStacks& stacks) {
    for (const StackColumn& column : stacks.columns) {
        by_metric_.emplace(column.metric, inclusive_costs(stacks, column));
    }
}

std::optional<double> InclusiveCosts::of(const SeriesKey& function, std::string_view metric,
                                         std::optional<double> own) const {
    const auto costs = by_metric_.find(metric);
    if (costs == by_metric_.end() || !function.is_function() || function.labels.contains(labels::line)) {
        return std::nullopt;
    }
    const auto found = costs->second.find(
        {value_of(function.labels, labels::module), value_of(function.labels, labels::function), ""});
    return found == costs->second.end() ? own : found->second;
}

} // namespace pmubench
