#include "analysis/model/metric.h"

#include "analysis/base/enum_names.h"
#include "analysis/model/ratios.h"

namespace pmubench {
namespace {

constexpr std::array<std::string_view, 3> better_names{"lower", "higher", "neither"};

} // namespace

std::string_view name_of(Better better) {
    return better_names.at(static_cast<std::size_t>(better));
}

std::optional<Better> parse_better(std::string_view name) {
    return enum_named<Better>(better_names, name);
}

MetricInfo describe_metric(std::string_view name) {
    const std::string_view plain = plain_name(name);
    if (plain == metrics::wall_time || plain == metrics::cpu_time || plain == "task-clock") {
        return {.unit = units::seconds, .gated = true};
    }
    if (plain == metrics::user_time || plain == metrics::system_time || plain == metrics::compile_time ||
        plain == "cpu-clock") {
        return {.unit = units::seconds};
    }
    if (plain == metrics::exec_status || plain == metrics::compile_status) {
        return {.unit = units::state, .gated = true};
    }
    if (plain == metrics::max_rss || plain == metrics::size) {
        return {.unit = units::bytes, .exact = plain == metrics::size};
    }
    if (const StandardRatio* ratio = find_standard_ratio(plain)) {
        return {.unit = units::ratio, .better = ratio->better, .share = ratio->share};
    }
    return {.gated = plain == "instructions"};
}

} // namespace pmubench
