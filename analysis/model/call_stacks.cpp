#include "analysis/model/call_stacks.h"

#include <algorithm>

namespace pmubench {

const StackColumn* CallStacks::find(std::string_view metric) const {
    const auto found = std::ranges::find(columns, metric, &StackColumn::metric);
    return found == columns.end() ? nullptr : &*found;
}

double CallStacks::share_cut_short(const StackColumn& column) const {
    const Frame mark = Frame::cut_short();
    std::vector<bool> is_cut;
    for (const CallNode& node : nodes) {
        is_cut.push_back(node.parent == CallNode::none ? frames[node.frame] == mark : bool{is_cut[node.parent]});
    }
    double cut = 0;
    double all = 0;
    for (const std::vector<StackCost>& run : column.runs) {
        for (const StackCost& cost : run) {
            all += cost.value;
            cut += is_cut[cost.node] ? cost.value : 0;
        }
    }
    return all > 0 ? cut / all : 0;
}

} // namespace pmubench
