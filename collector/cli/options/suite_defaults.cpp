#include "collector/cli/options/suite_defaults.h"

#include "analysis/base/text.h"
#include "collector/cli/options/arguments.h"
#include "collector/suite/suite_file.h"

#include <fmt/core.h>

#include <algorithm>

namespace pmubench {
namespace {

std::string long_name_of(const Option& option) {
    return option.names.substr(option.names.rfind("--") + 2);
}

// One file serves `run` and `ab`, so the options of either are keys, though not those that choose the commands.
std::vector<std::string> default_keys() {
    std::vector<std::string> keys;
    for (const Command& command : root_command("ab").subcommands) {
        for (const Option& option : command.name == "run" || command.name == "ab" ? command.options : Options{}) {
            keys.push_back(long_name_of(option));
        }
    }
    for (const char* excluded : {"suite", "wrap", "shell", "variant", "build"}) {
        std::erase(keys, excluded);
    }
    return keys;
}

// What would follow the option on a command line, once for each use.
std::vector<std::string> values_of_default(const Option& option, const TomlValue& entry) {
    if (option.value.is_flag()) {
        return std::vector<std::string>(entry.boolean() ? 1 : 0);
    }
    std::vector<std::string> values;
    if (entry.kind() == TomlValue::Kind::table && option.value.has_keys()) {
        for (const TomlValue& member : entry.members()) {
            values.push_back(member.key() + '=' + member.spelling());
        }
    } else if (entry.kind() == TomlValue::Kind::array) {
        for (const TomlValue& element : entry.elements()) {
            values.push_back(element.spelling());
        }
    } else {
        values.push_back(entry.spelling());
    }
    return option.value.kind == ValueType::Kind::list && !values.empty() ? std::vector{join(values, ",")} : values;
}

} // namespace

void SuiteDefaults::watch(Options& options) {
    options_ = options;
    for (Option& option : options) {
        option.set = [this, name = long_name_of(option), set = option.set](const std::string& value) {
            given_[name].push_back(value);
            set(value);
        };
    }
}

std::vector<Note> SuiteDefaults::apply(const TomlValue& table, const std::string& suite_path) const {
    table.allow_only(default_keys());
    std::vector<Note> notes;
    for (const Option& option : options_) {
        if (const TomlValue* entry = table.find(long_name_of(option))) {
            apply(option, *entry, suite_path);
            for (const std::string& message : dropped_values(option, values_of_default(option, *entry))) {
                notes.push_back({"value-dropped", entry->error(message).what()});
            }
        }
    }
    return notes;
}

void SuiteDefaults::apply(const Option& option, const TomlValue& entry, const std::string& suite_path) const {
    // Simulation takes the place of the events that a suite counts elsewhere.
    if (was_given("simulate") &&
        (entry.key() == "events" || entry.key() == "metrics" || entry.key().starts_with("profile-"))) {
        return;
    }
    const auto given = given_.find(entry.key());
    // Of KEY=VALUE options, the command line replaces only the keys that it names.
    const bool by_key = option.value.has_keys() && option.value.kind != ValueType::Kind::per_metric_or_all;
    const bool is_path = option.value.kind == ValueType::Kind::path;
    for (const std::string& value : values_of_default(option, entry)) {
        const auto overrides = [&](const std::string& other) {
            return !by_key || option.value.key_of(other) == option.value.key_of(value);
        };
        if (given == given_.end() || std::none_of(given->second.begin(), given->second.end(), overrides)) {
            entry.checked([&] { option.set(is_path ? path_from_suite(suite_path, value) : value); });
        }
    }
}

} // namespace pmubench
