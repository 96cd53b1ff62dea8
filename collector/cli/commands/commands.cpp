#include "collector/cli/options/command.h"
#include "collector/cli/options/help.h"

#include <memory>
#include <ostream>

namespace pmubench {

// Each is defined in the file of its name.
Command run_command();
Command ab_command();
Command bisect_command();
Command report_command();
Command scaling_command();
Command compare_command();
Command nightly_command();
Command history_command();
Command events_command();
Command doctor_command();

Command root_command(std::string_view last_verb) {
    auto wants_version = std::make_shared<bool>(false);
    Command root{.name = "pmubench",
                 .summary = "Run benchmarks under hardware counters, and tell whether they got worse",
                 .examples = {"pmubench run -o base.json -- gzip -1 -c big.txt",
                              "pmubench run -o new.json -- gzip -9 -c big.txt", "pmubench compare base.json new.json",
                              "pmubench ab './old input' './new input'", "pmubench run --help"},
                 .options = {flag("--version", "Show the version of pmubench and of libpfm4", *wants_version)}};
    root.run = [wants_version](const Invocation& invocation) {
        if (*wants_version) {
            invocation.console.out << version_text() << '\n';
            return ExitCode::passed;
        }
        invocation.console.err << help_text(root_command(), "pmubench");
        return ExitCode::usage;
    };
    // In the order of --help.
    for (const auto describe : {run_command, ab_command, bisect_command, report_command, compare_command,
                                scaling_command, nightly_command, history_command, events_command, doctor_command}) {
        if (root.subcommands.emplace_back(describe()).name == last_verb) {
            break;
        }
    }
    return root;
}

} // namespace pmubench
