#include "analysis/metric.h"

#include "analysis/enum_names.h"
#include "analysis/modifier_letters.h"

namespace pmubench {
namespace {

constexpr std::array<std::string_view, 3> better_names{"lower", "higher", "neither"};

// A tracepoint or a libpfm4 umask after a colon is longer or holds other letters.
bool is_modifier_list(std::string_view text) {
    return !text.empty() && text.size() <= 5 && text.find_first_not_of(modifier_letters) == std::string_view::npos;
}

std::string_view without_modifiers(std::string_view name) {
    for (auto colon = name.rfind(':'); colon != std::string_view::npos && is_modifier_list(name.substr(colon + 1));
         colon = name.rfind(':')) {
        name = name.substr(0, colon);
    }
    return name;
}

// Narrowed to user space, `cycles:p` is `cycles:pu`.
bool is_narrowed_form(std::string_view typed, std::string_view metric) {
    return metric.size() == typed.size() + 1 && metric.ends_with('u') && metric.starts_with(typed) &&
           typed.find_first_of("ukh", without_modifiers(typed).size()) == std::string_view::npos &&
           without_modifiers(typed) != typed;
}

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
    if (plain == "ipc") {
        return {.unit = units::ratio, .better = Better::higher};
    }
    return {.gated = plain == "instructions"};
}

std::string_view plain_name(std::string_view metric) {
    metric = without_modifiers(metric);
    const auto open = metric.find('/');
    const auto close = metric.rfind('/');
    if (open == close) {
        return metric;
    }
    const std::string_view pmu = metric.substr(0, open);
    const std::string_view event = metric.substr(open + 1, close - open - 1);
    const std::string_view tail = metric.substr(close + 1);
    const bool core_pmu = pmu == "cpu" || pmu.starts_with("cpu_") || pmu.starts_with("armv");
    if (core_pmu && event.find('=') == std::string_view::npos && (tail.empty() || is_modifier_list(tail))) {
        return without_modifiers(event);
    }
    return is_modifier_list(tail) ? metric.substr(0, close + 1) : metric;
}

bool names_metric(std::string_view wanted, std::string_view metric) {
    return wanted == metric || wanted == without_modifiers(metric) || wanted == plain_name(metric) ||
           is_narrowed_form(wanted, metric);
}

} // namespace pmubench
