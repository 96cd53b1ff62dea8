#include "collector/suite/sweep.h"

#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "collector/suite/placeholders.h"

#include <fmt/core.h>

#include <set>

namespace pmubench {

SweepParameter parse_sweep_parameter(std::string_view text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos || equals + 1 == text.size()) {
        throw Error(fmt::format("'{}' is not of the form NAME=VALUE,VALUE...", text));
    }
    SweepParameter parameter{std::string(trim(text.substr(0, equals))), {}};
    for (const std::string_view item : split(text.substr(equals + 1), ',')) {
        if (!parameter.values.empty() && parameter.values.back().ends_with('\\')) {
            parameter.values.back().back() = ',';
            parameter.values.back() += item;
        } else {
            parameter.values.emplace_back(item);
        }
    }
    check_sweep_parameter(parameter);
    return parameter;
}

void check_sweep_parameter(const SweepParameter& parameter) {
    check_placeholder_name(parameter.name);
    check_label_name(parameter.name);
    if (parameter.values.empty()) {
        throw Error(fmt::format("the parameter '{}' has no values", parameter.name));
    }
    std::set<std::string_view> seen;
    for (const std::string& value : parameter.values) {
        if (value.find('\0') != std::string::npos) {
            throw Error(fmt::format("a value of '{}' holds a NUL character", parameter.name));
        }
        if (!seen.insert(value).second) {
            throw Error(fmt::format("the parameter '{}' has the value '{}' twice", parameter.name, value));
        }
    }
}

std::size_t count_sweep_points(const std::vector<SweepParameter>& parameters) {
    std::size_t count = 1;
    for (const SweepParameter& parameter : parameters) {
        count *= parameter.values.size();
        if (count > max_sweep_points) {
            throw Error(fmt::format("the sweep has more than the limit of {} points", max_sweep_points));
        }
    }
    return count;
}

Labels sweep_point(const std::vector<SweepParameter>& parameters, std::size_t index) {
    Labels point;
    for (auto parameter = parameters.rbegin(); parameter != parameters.rend(); ++parameter) {
        point[parameter->name] = parameter->values[index % parameter->values.size()];
        index /= parameter->values.size();
    }
    return point;
}

} // namespace pmubench
