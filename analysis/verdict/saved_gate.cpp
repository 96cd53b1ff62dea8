#include "analysis/verdict/saved_gate.h"

#include "analysis/base/text.h"
#include "analysis/model/event_name.h"

#include <fmt/core.h>

namespace pmubench {
namespace {

constexpr const char* saved_gates = "gate";
constexpr const char* saved_max_overhead = "max-overhead";
constexpr const char* saved_fail_on_change = "fail-on-change";
constexpr std::string_view saved_threshold = "threshold:"; // then the metric, or nothing for all
constexpr std::string_view saved_min_change = "min-change:";

double saved_number(const std::string& key, const std::string& value) {
    const std::optional<double> number = parse_number(value);
    if (!number || *number < 0) {
        throw Error(fmt::format("the saved setting '{}' is '{}', but should be a number from 0 up", key, value));
    }
    return *number;
}

} // namespace

void save_gate(Design& design, const GateOptions& options) {
    if (!options.gates.empty()) {
        design.settings[saved_gates] = join(options.gates, ",");
    }
    if (options.fail_on_change) {
        design.settings[saved_fail_on_change] = "yes";
    }
    if (options.max_overhead) {
        design.settings[saved_max_overhead] = fmt::format("{}", *options.max_overhead);
    }
    for (const ThresholdRule& rule : options.thresholds) {
        design.settings[std::string(saved_threshold) + rule.metric] = fmt::format("{}", rule.change);
    }
    for (const auto& [metric, amount] : options.min_changes) {
        design.settings[std::string(saved_min_change) + metric] = fmt::format("{}", amount);
    }
}

GateOptions with_saved_gate(GateOptions options, const Design& design) {
    options.fail_on_change = options.fail_on_change || design.settings.contains(saved_fail_on_change);
    std::vector<ThresholdRule> thresholds;
    for (const auto& [key, value] : design.settings) {
        if (key == saved_gates && options.gates.empty()) {
            options.gates = split_list(value);
        } else if (key == saved_max_overhead && !options.max_overhead) {
            options.max_overhead = saved_number(key, value);
        } else if (key.starts_with(saved_threshold)) {
            thresholds.push_back({.metric = key.substr(saved_threshold.size()), .change = saved_number(key, value)});
        } else if (key.starts_with(saved_min_change)) {
            options.min_changes.emplace(key.substr(saved_min_change.size()), saved_number(key, value));
        }
    }
    options.file_thresholds.insert(options.file_thresholds.begin(), thresholds.begin(), thresholds.end());
    return options;
}

} // namespace pmubench
