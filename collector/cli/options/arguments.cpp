#include "collector/cli/options/arguments.h"

#include "analysis/base/text.h"

#include <fmt/core.h>
#include <getopt.h>

#include <algorithm>
#include <map>

namespace pmubench {
namespace {

// The options in getopt_long's terms. Option i has the code `first_code + i`, and perhaps a letter too.
struct GetoptTable {
    static constexpr int first_code = 256;
    static constexpr int operand_code = 1;

    explicit GetoptTable(const Options& options) {
        for (std::size_t index = 0; index < options.size(); ++index) {
            const int argument = options[index].value.is_flag() ? no_argument : required_argument;
            for (const std::string_view name : split(options[index].names, ',')) {
                if (name.starts_with("--")) {
                    long_names.emplace_back(name);
                    entries.push_back({nullptr, argument, nullptr, first_code + static_cast<int>(index)});
                } else {
                    letters.append(name.substr(1)).append(argument == no_argument ? "" : ":");
                    letter_options.emplace_back(name[1], index);
                }
            }
        }
        for (std::size_t index = 0; index < entries.size(); ++index) {
            entries[index].name = long_names[index].c_str() + 2;
        }
        entries.push_back({});
    }

    std::size_t index_of(int code) const {
        for (const auto& [letter, index] : letter_options) {
            if (letter == code) {
                return index;
            }
        }
        return static_cast<std::size_t>(code - first_code);
    }

    // "-" hands over operands in their place, whatever POSIXLY_CORRECT says; ":" tells a missing value apart.
    std::string letters = "-:";
    std::vector<std::pair<char, std::size_t>> letter_options;
    std::vector<std::string> long_names;
    std::vector<option> entries;
};

Error unknown_option(std::string_view name, const GetoptTable& table, std::string_view advice) {
    const std::string hint = suggestion(name.starts_with("--") ? name : "", table.long_names);
    return Error(fmt::format("unknown option '{}'{}", name, hint.empty() ? "; " + std::string(advice) : hint));
}

// An unset shell variable must not turn `--baseline "$FILE"` into a run that compares nothing, and passes.
void set_value(const Option& option, const std::string& value) {
    if (value.empty() && option.value.kind != ValueType::Kind::maybe_empty) {
        throw Error("the value is empty");
    }
    option.set(value);
}

// Hands the option what getopt found for it, and the next word too if it takes two.
void use_option(const Option& option, const std::vector<char*>& words) {
    if (option.value.is_flag()) {
        return option.set("");
    }
    set_value(option, optarg);
    if (option.value.kind == ValueType::Kind::pair) {
        const char* second = words[static_cast<std::size_t>(optind++)];
        if (second == nullptr) {
            throw Error("needs two values: " + option.value.placeholder);
        }
        set_value(option, second);
    }
}

} // namespace

std::vector<std::string> parse_arguments(const Options& options, const std::vector<std::string>& arguments,
                                         std::string_view advice) {
    const GetoptTable table(options);
    std::vector<char*> words{const_cast<char*>("pmubench")};
    for (const std::string& argument : arguments) {
        words.push_back(const_cast<char*>(argument.c_str()));
    }
    const int count = static_cast<int>(words.size());
    words.push_back(nullptr);

    std::vector<std::string> operands;
    optind = 0;
    while (true) {
        const auto place = static_cast<std::size_t>(std::max(optind, 1));
        const int code = getopt_long(count, words.data(), table.letters.c_str(), table.entries.data(), nullptr);
        if (code == -1) {
            return operands;
        }
        const std::string_view word = words[place];
        const std::string name(word.substr(0, word.find('=')));
        if (code == GetoptTable::operand_code) {
            operands.emplace_back(word);
            continue;
        }
        // getopt takes abbreviations, which a later release's new options would break.
        const bool known = std::find(table.long_names.begin(), table.long_names.end(), name) != table.long_names.end();
        if (word.starts_with("--") ? !known : code == '?') {
            throw unknown_option(name, table, advice);
        }
        if (code == '?' || code == ':') {
            throw Error(fmt::format("{} {}", name, code == ':' ? "needs a value" : "takes no value"));
        }
        const Option& used = options.at(table.index_of(code));
        try {
            use_option(used, words);
        } catch (const Error& error) {
            throw Error(fmt::format("{}: {}", split(used.names, ',').back(), error.what()), error.code());
        }
    }
}

std::vector<std::string> dropped_values(const Option& option, const std::vector<std::string>& given) {
    std::map<std::string_view, std::string_view> last;
    for (const std::string& value : given) {
        last[option.value.key_of(value)] = value;
    }
    std::vector<std::string> messages;
    for (const std::string& value : given) {
        if (const std::string_view kept = last[option.value.key_of(value)]; !option.value.repeats && kept != value) {
            messages.push_back(fmt::format("{}: '{}' is dropped, since the later '{}' replaces it",
                                           split(option.names, ',').back(), value, kept));
        }
    }
    return messages;
}

} // namespace pmubench
