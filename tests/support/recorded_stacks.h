#pragma once

#include "analysis/model/result.h"

#include <map>
#include <string>

namespace pmubench::test {

// The mean cost of each stack of a profile, whose frames are written as ";main;work;leaf;".
class RecordedStacks {
  public:
    RecordedStacks(const Result& result, const std::string& metric) {
        const CallStacks& stacks = result.series.at(0).profile.stacks;
        std::vector<std::string> paths;
        for (const CallNode& node : stacks.nodes) {
            const Frame& frame = stacks.frames[node.frame];
            paths.push_back((node.parent == CallNode::none ? ";" : paths[node.parent]) + frame.function +
                            (frame.inlined ? "*;" : ";"));
        }
        if (const StackColumn* column = stacks.find(metric)) {
            for (const std::vector<StackCost>& run : column->runs) {
                for (const StackCost& cost : run) {
                    costs_[paths[cost.node]] += cost.value / static_cast<double>(column->runs.size());
                }
            }
        }
    }

    // Of the stacks that hold all of the parts, in this order.
    double cost(std::initializer_list<std::string_view> parts = {}) const {
        double sum = 0;
        for (const auto& [path, value] : costs_) {
            std::size_t at = 0;
            for (const std::string_view part : parts) {
                at = path.find(part, at);
            }
            sum += at != std::string::npos ? value : 0;
        }
        return sum;
    }
    double share(std::initializer_list<std::string_view> parts) const { return cost(parts) / cost(); }

    std::string text() const {
        std::string lines;
        for (const auto& [path, value] : costs_) {
            lines += path + ' ' + std::to_string(value) + '\n';
        }
        return lines;
    }

  private:
    std::map<std::string, double> costs_;
};

} // namespace pmubench::test
