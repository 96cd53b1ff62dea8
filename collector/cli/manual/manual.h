#pragma once

#include "collector/cli/options/command.h"

// The man page and the shell completions, which the build makes from the commands' own descriptions.
namespace pmubench {

struct ReachedCommand {
    std::string path; // "pmubench history add"
    const Command* command;
};
// The command and all below it, each before its subcommands.
std::vector<ReachedCommand> commands_below(const Command& command, const std::string& path);

std::string man_page(const Command& root);
std::string bash_completion(const Command& root);
std::string zsh_completion(const Command& root);

} // namespace pmubench
