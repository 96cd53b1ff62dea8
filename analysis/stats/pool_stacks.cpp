#include "analysis/stats/pool_stacks.h"

#include "analysis/model/call_stacks_builder.h"

namespace pmubench {

CallStacks pool_stacks(std::vector<CallStacks> parts) {
    if (parts.size() == 1) {
        return std::move(parts.front());
    }
    CallStacksBuilder builder;
    std::map<std::string_view, std::size_t> runs_so_far;
    for (const CallStacks& part : parts) {
        std::vector<std::uint32_t> frames, nodes;
        for (const Frame& frame : part.frames) {
            frames.push_back(builder.frame(frame));
        }
        for (const CallNode& node : part.nodes) {
            const std::uint32_t parent = node.parent == CallNode::none ? node.parent : nodes[node.parent];
            nodes.push_back(builder.call(parent, frames[node.frame]));
        }
        for (const StackColumn& column : part.columns) {
            std::size_t& run = runs_so_far[column.metric];
            const std::size_t pooled = builder.column(column.metric, run + column.runs.size(), column.sample_weight);
            for (const std::vector<StackCost>& costs : column.runs) {
                for (const StackCost& cost : costs) {
                    builder.add(pooled, run, nodes[cost.node], cost.value);
                }
                ++run;
            }
        }
    }
    return std::move(builder).finish();
}

} // namespace pmubench
