#include "collector/engine/checkout/build_environment.h"

#include "analysis/base/pattern.h"
#include "collector/engine/checkout/file_kind.h"
#include "collector/system/process.h"
#include "events/cpu.h"

#include <fmt/core.h>
#include <unistd.h>

namespace pmubench {

Labels own_environment() {
    Labels variables;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view assignment = *entry;
        if (const std::size_t equals = assignment.find('='); equals != std::string_view::npos) {
            variables.emplace(assignment.substr(0, equals), assignment.substr(equals + 1));
        }
    }
    return variables;
}

// A makefile can read any variable, so all count but those known to differ between terminals or CI jobs.
std::string build_surroundings(std::string_view scripts) {
    const Pattern passing("^(SSH_|XDG_|TERM|TMUX|DBUS_|VSCODE_|SLURM|SRUN_|SBATCH_|GIT_|GITHUB_|RUNNER_|ACTIONS_|CI_|"
                          "GITLAB_|BUILDKITE|PMUBENCH_)|SESSION|TOKEN|^(_|PWD|OLDPWD|SHLVL|HOSTNAME|TMPDIR|COLUMNS|"
                          "LINES|DISPLAY|WINDOWID|STY|NO_COLOR|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|"
                          "BUILD_(ID|NUMBER|TAG|URL))$");
    const Labels variables = own_environment();
    std::string text = identify_cpu("").name; // for -march=native
    for (const auto& [name, value] : variables) {
        const bool is_named =
            scripts.find('$' + name) != std::string::npos || scripts.find("${" + name) != std::string::npos;
        if (is_named || !passing.found_in(name)) {
            text += fmt::format("\n{}={}", name, value);
        }
    }
    for (const std::string& tool :
         std::vector<std::string>{value_of(variables, "CC"), value_of(variables, "CXX"), "cc", "c++", "gcc", "clang",
                                  "gfortran", "ld", "rustc", "go", "javac"}) {
        std::error_code absent;
        text += '\n' + stamp_of(std::filesystem::canonical(find_program({{tool}}).value_or(""), absent));
    }
    // An upgrade may bring other headers and static libraries too.
    for (const char* packages : {"/var/lib/dpkg/status", "/var/lib/rpm/rpmdb.sqlite", "/lib/apk/db/installed"}) {
        text += '\n' + stamp_of(packages);
    }
    return text;
}

} // namespace pmubench
