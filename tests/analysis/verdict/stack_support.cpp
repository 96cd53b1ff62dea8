#include "tests/analysis/verdict/stack_support.h"

#include "analysis/base/text.h"
#include "analysis/model/call_stacks_builder.h"

#include <cmath>

namespace pmubench::test {

CallStacks stacks_of_runs(const std::vector<TrueStacks>& runs, const std::string& metric, double sample_weight) {
    CallStacksBuilder builder;
    const std::size_t column = builder.column(metric, runs.size(), sample_weight);
    std::map<std::string, std::uint32_t> nodes;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        for (const auto& [path, cost] : runs[run]) {
            const auto [node, is_new] = nodes.try_emplace(path, CallNode::none);
            for (const std::string_view name : is_new ? split(path, ';') : std::vector<std::string_view>{}) {
                node->second = builder.call(node->second, builder.frame({"app", std::string(name)}));
            }
            builder.add(column, run, node->second, cost);
        }
    }
    return std::move(builder).finish();
}

Series series_with_stacks(const std::vector<TrueStacks>& runs, const std::string& metric, double sample_weight) {
    CallStacks stacks = stacks_of_runs(runs, metric, sample_weight);
    std::vector<double> totals(runs.size());
    std::vector<std::vector<double>> own(stacks.frames.size(), totals);
    for (std::size_t run = 0; run < runs.size(); ++run) {
        for (const StackCost& cost : stacks.columns[0].runs[run]) {
            totals[run] += cost.value;
            own[stacks.nodes[cost.node].frame][run] += cost.value;
        }
    }
    Series series = series_of("app", {{metric, totals}});
    for (std::size_t frame = 0; frame < std::min<std::size_t>(own.size(), 20); ++frame) {
        series.profile.functions.push_back(
            {{"app", stacks.frames[frame].function}, series_of("", {{metric, own[frame]}})});
        series.profile.functions.back().runs.columns[0].sample_weight = sample_weight;
    }
    series.profile.stacks = std::move(stacks);
    return series;
}

Series sampled_series(const TrueStacks& truth, std::mt19937& random, SampledMachine machine) {
    std::vector<TrueStacks> runs(machine.runs);
    for (TrueStacks& run : runs) {
        const double speed = machine.speed * std::exp(machine.spread * std::normal_distribution<>()(random));
        for (const auto& [path, samples] : truth) {
            run[path] = 1e-3 * std::poisson_distribution<>(samples * speed)(random);
        }
    }
    return series_with_stacks(runs, "cpu-time", 1e-3);
}

} // namespace pmubench::test
