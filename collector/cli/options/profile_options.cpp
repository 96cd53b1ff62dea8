#include "collector/cli/options/profile_options.h"

#include <fmt/core.h>
#include <map>

namespace pmubench {

Options profile_options(ProfileOptions& target) {
    const auto set_detail = [&target](const std::string& value) {
        const std::map<std::string, ProfileDetail> details{{"function", ProfileDetail::function},
                                                           {"line", ProfileDetail::line},
                                                           {"loop", ProfileDetail::loop},
                                                           {"stack", ProfileDetail::stack}};
        if (!details.contains(value)) {
            throw Error(fmt::format("'{}' is not 'function', 'line', 'loop' or 'stack'", value));
        }
        target.detail = details.at(value);
    };
    return {
        {"--profile", values::one_of({"function", "line", "loop", "stack"}),
         "Also sample further runs, and attribute counts to functions, source lines, loops or call paths", set_detail},
        repeated_option("--profile-events", values::list,
                        "Events to sample besides cycles or cpu-clock; off-cpu is the time spent waiting",
                        target.events),
        {"--profile-runs", "N", "Number of sampled runs (default: 10, or 20 of each side; at most --runs)",
         [&target](const std::string& value) { target.runs = parse_count(value, 1); }},
        {"--profile-frequency", "HZ", fmt::format("Samples per second (default: {})", target.frequency),
         [&target](const std::string& value) { target.frequency = parse_count(value, 1); }},
    };
}

} // namespace pmubench
