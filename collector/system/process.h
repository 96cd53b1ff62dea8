#pragma once

#include "analysis/model/result.h"

namespace pmubench {

// How a process ended.
struct Ending {
    enum class Kind : std::uint8_t { exited, signalled, timed_out, stopped, interrupted, not_started, lost };
    enum class Step : std::uint8_t {
        execute,
        enter_directory,
        open_input,
        set_cpus,
        disable_aslr,
        open_counters,
        create_process
    };

    Kind kind = Kind::exited;
    int number = 0;            // the exit status, the signal, or the errno of `not_started`
    Step step = Step::execute; // what failed, for `not_started`

    bool succeeded() const { return kind == Kind::exited && number == 0; }
    bool ended_by_itself() const { return kind == Kind::exited || kind == Kind::signalled; }
};

// As a value in an environment, takes the variable out of it.
inline constexpr std::string_view unset_variable{"\0", 1};

// A program to run. For a shell command, see `shell_command`.
struct Process {
    std::vector<std::string> command;
    std::string directory;
    std::string input;  // a path from pmubench's own directory; empty for /dev/null
    Labels environment; // added to pmubench's own
    std::optional<double> timeout;
    bool show_output = false;
    bool capture_output = false; // the end of standard error is kept in any case
};

// "exited with status 43", "timed out after 1 s", "could not start: ..."
std::string describe(const Ending& ending, const Process& process);
// "command 'gzpi' not found"
std::string why_not_started(const Ending& ending, const Process& process);

// The file that exec would be given, found through the process's own PATH and from its own directory.
std::optional<std::string> find_program(const Process& process);

inline constexpr std::size_t captured_output_limit = std::size_t{64} << 20;

struct ProcessOutput {
    std::string standard_output, standard_error; // only when captured
    bool truncated = false;                      // one passed `captured_output_limit`, and its start is gone
    std::string error_tail;                      // for Failure::output
};

} // namespace pmubench
