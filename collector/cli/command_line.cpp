#include "analysis/base/text.h"
#include "collector/cli/options/arguments.h"
#include "collector/cli/options/command.h"
#include "collector/cli/options/help.h"
#include "events/libpfm.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ostream>

namespace pmubench {
namespace {

const Command& find_subcommand(const Command& parent, const std::string& name, const std::string& path) {
    std::vector<std::string> names;
    for (const Command& subcommand : parent.subcommands) {
        if (subcommand.name == name) {
            return subcommand;
        }
        names.push_back(subcommand.name);
    }
    const std::string hint = suggestion(name, names);
    throw Error(fmt::format("unknown command '{}'{}", name, hint.empty() ? "; see '" + path + " --help'" : hint));
}

std::string advice_on_options(const Command& command, const std::string& path) {
    if (!command.subcommands.empty()) {
        return fmt::format("options follow the command, as in '{} COMMAND [OPTIONS]'", path);
    }
    const bool measures = std::ranges::any_of(
        command.usage, [](const std::string& form) { return form.find("-- COMMAND") != std::string::npos; });
    return fmt::format("see '{} --help'{}", path, measures ? ". A command to measure goes after '--'" : "");
}

ExitCode parse_and_run(const Command& command, const std::string& path, const std::vector<std::string>& words,
                       Invocation invocation) {
    bool wants_help = false, wants_brief_help = false;
    Options options = command.options;
    append(options, {flag("--help", "", wants_help), flag("-h", "", wants_brief_help)});
    std::map<const Option*, std::vector<std::string>> given;
    for (Option& option : options) {
        option.set = [&used = given[&option], set = option.set](const std::string& value) {
            used.push_back(value);
            set(value);
        };
    }
    invocation.operands = parse_arguments(options, words, advice_on_options(command, path));
    for (const auto& [option, used] : given) {
        for (const std::string& message : dropped_values(*option, used)) {
            invocation.console.err << "pmubench: warning: " << printable(message) << '\n';
        }
    }
    if (wants_help || wants_brief_help) {
        invocation.console.out << help_text(command, path, !wants_help);
        return ExitCode::passed;
    }
    if (!command.run) {
        invocation.console.err << help_text(command, path);
        return ExitCode::usage;
    }
    return command.run(invocation);
}

ExitCode dispatch(const std::vector<std::string>& arguments, Console& console) {
    const Command root = root_command(arguments.empty() ? std::string_view() : arguments.front());
    const Command* command = &root;
    std::string path = root.name;
    auto next = arguments.begin();
    for (; !command->subcommands.empty() && next != arguments.end() && !next->starts_with('-'); ++next) {
        command = &find_subcommand(*command, *next, path);
        path += ' ' + command->name;
    }

    const auto dashes = std::find(next, arguments.end(), "--");
    const std::vector<std::string> words(next, dashes);
    try {
        return parse_and_run(*command, path, words,
                             {.arguments = arguments,
                              .command = {dashes == arguments.end() ? dashes : dashes + 1, arguments.end()},
                              .console = console});
    } catch (const Error& error) {
        throw command->code_of_error ? Error(error.what(), command->code_of_error(words, error.code())) : error;
    }
}

int report_error(std::string_view message, ExitCode code, Console& console) {
    console.err << "pmubench: error: ";
    for (const std::string_view line : split(message, '\n')) {
        console.err << printable(line) << '\n';
    }
    return static_cast<int>(code);
}

} // namespace

std::string version_text() {
    return fmt::format("pmubench {} (libpfm4 {})", PMUBENCH_VERSION, libpfm_release());
}

int run_command_line(const std::vector<std::string>& arguments, Console& console) {
    try {
        const ExitCode code = dispatch(arguments, console);
        if (!console.out.flush()) {
            throw Error::from_errno("cannot write the report to standard output");
        }
        return static_cast<int>(code);
    } catch (const Error& error) {
        return report_error(error.what(), error.code(), console);
    } catch (const std::bad_alloc&) {
        return report_error("out of memory", ExitCode::usage, console);
    } catch (const std::exception& error) {
        return report_error(error.what(), ExitCode::usage, console);
    }
}

} // namespace pmubench
