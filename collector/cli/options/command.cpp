#include "collector/cli/options/command.h"

#include "analysis/base/text.h"
#include "analysis/model/event_name.h"
#include "analysis/model/metric.h"
#include "analysis/model/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pmubench {

std::vector<std::string> Invocation::files() const {
    std::vector<std::string> all = operands;
    all.insert(all.end(), command.begin(), command.end());
    return all;
}

ValueType ValueType::repeated() const {
    ValueType type = *this;
    type.repeats = true;
    return type;
}

std::string_view ValueType::key_of(std::string_view value) const {
    const std::size_t equals = kind == Kind::assignment ? value.find('=') : value.rfind('=');
    return has_keys() && equals != std::string_view::npos ? trim(value.substr(0, equals)) : "";
}

ValueType values::one_of(std::vector<std::string> choices) {
    ValueType type(join(choices, "|").c_str());
    type.choices = std::move(choices);
    return type;
}

Option flag(std::string names, std::string help, bool& target) {
    return {std::move(names), {}, std::move(help), [&target](const std::string&) { target = true; }};
}

Option text_option(std::string names, ValueType type, std::string help, std::string& target) {
    return {std::move(names), std::move(type), std::move(help),
            [&target](const std::string& value) { target = value; }};
}

Option repeated_option(std::string names, const ValueType& type, std::string help, std::vector<std::string>& target) {
    return {std::move(names), type.repeated(), std::move(help),
            [&target](const std::string& value) { target.push_back(value); }};
}

Option list_option(std::string names, std::string help, std::vector<std::string>& target) {
    return {std::move(names), values::list.repeated(), std::move(help), [&target](const std::string& value) {
                const std::vector<std::string> items = split_list(value);
                if (items.empty()) {
                    throw Error("the list is empty");
                }
                target.insert(target.end(), items.begin(), items.end());
            }};
}

Options options_named(Options options, const std::vector<std::string>& names) {
    std::erase_if(options,
                  [&](const Option& option) { return std::count(names.begin(), names.end(), option.names) == 0; });
    return options;
}

void append(Options& options, Options more) {
    options.insert(options.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

std::size_t parse_count(const std::string& value, std::size_t least) {
    constexpr double most = 1e9;
    const std::optional<double> number = parse_number(trim(value));
    if (!number || *number != std::floor(*number) || *number < static_cast<double>(least) || *number > most) {
        throw Error(fmt::format("expected a whole number from {} to {:.0f}, not '{}'", least, most, value));
    }
    return static_cast<std::size_t>(*number);
}

double parse_seconds(const std::string& value) {
    constexpr double most = 1e9;
    const std::string_view text = trim(value);
    const std::size_t unit_start = text.find_last_of("0123456789.") + 1;
    const UnitScale scale = unit_scale(unit_start == text.size() ? "s" : trim(text.substr(unit_start)));
    const double seconds = scale.apply(parse_number(text.substr(0, unit_start)).value_or(0));
    if (scale.unit != units::seconds || seconds <= 0 || seconds > most) {
        throw Error(fmt::format("expected a positive number of seconds, such as 2.5 or 500ms, not '{}'", value));
    }
    return seconds;
}

std::pair<std::string, std::string> parse_assignment(const std::string& value) {
    const auto equals = value.find('=');
    const std::string_view key = trim(std::string_view(value).substr(0, equals));
    if (equals == std::string::npos || key.empty()) {
        throw Error(fmt::format("expected KEY=VALUE, not '{}'", value));
    }
    return {std::string(key), value.substr(equals + 1)};
}

} // namespace pmubench
