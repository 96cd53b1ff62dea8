#include "analysis/base/text.h"
#include "analysis/model/event_name.h"
#include "analysis/report/document/markup.h"
#include "collector/cli/manual/manual.h"

#include <fmt/core.h>

namespace pmubench {
namespace {

// For use inside single quotes, in a description of _arguments or _values.
std::string zsh_description(std::string_view text) {
    const std::string escaped = backslash_before("[]:\\", text);
    const std::vector<std::string_view> unquoted = split(escaped, '\'');
    return join({unquoted.begin(), unquoted.end()}, "'\\''");
}

std::string zsh_function_name(const std::string& path) {
    const std::vector<std::string_view> words = split(path, ' ');
    return '_' + join({words.begin(), words.end()}, "_");
}

std::string zsh_function(const ReachedCommand& reached) {
    std::string specs = "'--help[Show the help]'";
    for (const Option& option : reached.command->options) {
        const std::string choices = join(option.value.choices, " ");
        const std::string value = option.value.is_flag()
                                      ? ""
                                      : fmt::format(":{}:{}", zsh_description(option.value.placeholder),
                                                    choices.empty() ? "_files" : '(' + choices + ')');
        for (const std::string_view name : split(option.names, ',')) {
            specs += fmt::format(" \\\n        '*{}[{}]{}'", name, zsh_description(option.help), value);
        }
    }
    const std::string name = zsh_function_name(reached.path);
    if (reached.command->subcommands.empty()) {
        return fmt::format("{}() {{\n    _arguments -S {} \\\n        '*:file:_files'\n}}\n\n", name, specs);
    }
    std::string verbs;
    for (const Command& subcommand : reached.command->subcommands) {
        verbs += fmt::format(" \\\n        '{}[{}]'", subcommand.name, zsh_description(subcommand.summary));
    }
    return fmt::format(R"({0}() {{
    local curcontext=$curcontext state state_descr line
    local -A opt_args
    _arguments -C {1} \
        '1: :->verb' '*:: :->rest'
    case $state in
    verb) _values command{2} ;;
    rest) (( $+functions[{0}_$words[1]] )) && {0}_$words[1] ;;
    esac
}}

)",
                       name, specs, verbs);
}

} // namespace

std::string bash_completion(const Command& root) {
    std::vector<std::string> paths;
    std::string offers;
    std::string values;
    for (const ReachedCommand& reached : commands_below(root, root.name)) {
        paths.push_back('"' + reached.path + '"');
        std::string names = "--help";
        for (const Option& option : reached.command->options) {
            names += ' ' + join(split_list(option.names), " ");
            if (const std::string choices = join(option.value.choices, " "); !choices.empty()) {
                values += fmt::format("    \"{} {}\") words='{}' ;;\n", reached.path, option.names, choices);
            }
        }
        std::string verbs;
        for (const Command& subcommand : reached.command->subcommands) {
            verbs += ' ' + subcommand.name;
        }
        offers += fmt::format("    {}) options='{}' words='{}' ;;\n", paths.back(), names, trim(verbs));
    }
    return fmt::format(R"(# bash completion for pmubench
_pmubench() {{
    local path=pmubench word options words
    for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
        [[ $word != -- ]] || return
        case "$path $word" in
        {}) path+=" $word" ;;
        esac
    done
    case $path in
{}    esac
    case "$path ${{COMP_WORDS[COMP_CWORD - 1]}}" in
{}    esac
    [[ ${{COMP_WORDS[COMP_CWORD]}} != -* ]] || words=$options
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "${{COMP_WORDS[COMP_CWORD]}}")
}}
complete -o default -F _pmubench pmubench
)",
                       join(paths, " | "), offers, values);
}

std::string zsh_completion(const Command& root) {
    std::string script = "#compdef pmubench\n\n";
    for (const ReachedCommand& reached : commands_below(root, root.name)) {
        script += zsh_function(reached);
    }
    return script + "_pmubench \"$@\"\n";
}

} // namespace pmubench
