#include "collector/system/process.h"

#include "analysis/base/text.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace pmubench {
namespace {

std::string signal_name(int number) {
    const char* abbreviation = sigabbrev_np(number);
    return abbreviation != nullptr ? fmt::format("SIG{}", abbreviation) : fmt::format("signal {}", number);
}

std::string why_not_executed(int error, const Process& process) {
    const std::string program = process.command.empty() ? "" : printable(process.command.front());
    if (error == ENOENT && find_program(process)) {
        return fmt::format("the interpreter or loader that '{}' names is missing", program);
    }
    if (error == ENOENT && program.find(' ') != std::string::npos) {
        return fmt::format("command '{}' not found; give its words separately, or run it with sh -c", program);
    }
    if (error == ENOENT) {
        return fmt::format("command '{}' not found", program);
    }
    if (error == ENOEXEC) {
        return fmt::format("'{}' is neither a program for this machine nor a script that starts with #!", program);
    }
    return fmt::format("cannot execute '{}': {}", program, std::strerror(error));
}

std::string search_path_of(const Process& process) {
    if (const auto own = process.environment.find("PATH"); own != process.environment.end()) {
        return own->second;
    }
    const char* inherited = std::getenv("PATH");
    return inherited != nullptr ? inherited : "/usr/local/bin:/usr/bin:/bin";
}

} // namespace

std::string why_not_started(const Ending& ending, const Process& process) {
    const std::string cause =
        std::string(std::strerror(ending.number)) + (ending.number == EMFILE ? "; raise `ulimit -n`" : "");
    switch (ending.step) {
    case Ending::Step::enter_directory: return fmt::format("cannot enter {}: {}", printable(process.directory), cause);
    case Ending::Step::open_input: return fmt::format("cannot read {}: {}", printable(process.input), cause);
    case Ending::Step::set_cpus: return "cannot move to the CPUs of --cpu: " + cause;
    case Ending::Step::disable_aslr: return "the system refuses --no-aslr: " + cause;
    case Ending::Step::open_counters: return "cannot open its counters: " + cause;
    case Ending::Step::create_process: return "cannot create a process: " + cause;
    case Ending::Step::execute: break;
    }
    return why_not_executed(ending.number, process);
}

std::string describe(const Ending& ending, const Process& process) {
    switch (ending.kind) {
    case Ending::Kind::exited: return fmt::format("exited with status {}", ending.number);
    case Ending::Kind::signalled:
        return fmt::format("was killed by {} ({})", signal_name(ending.number), strsignal(ending.number));
    case Ending::Kind::timed_out: return fmt::format("timed out after {:g} s", process.timeout.value_or(0));
    case Ending::Kind::stopped:
        return fmt::format("was stopped by {}{}", signal_name(ending.number),
                           ending.number == SIGTTIN || ending.number == SIGTTOU ? " when it tried to use the terminal"
                                                                                : " and did not go on");
    case Ending::Kind::interrupted: return "was interrupted";
    case Ending::Kind::not_started: return "could not start: " + why_not_started(ending, process);
    case Ending::Kind::lost: break;
    }
    return "was lost, because the process of pmubench that started it was killed";
}

std::optional<std::string> find_program(const Process& process) {
    if (process.command.empty() || process.command.front().empty()) {
        return std::nullopt;
    }
    const std::string& name = process.command.front();
    const auto seen_from_here = [&process](const std::string& path) {
        return path.front() == '/' || process.directory.empty() ? path : process.directory + '/' + path;
    };
    if (name.find('/') != std::string::npos) {
        const bool absent = access(seen_from_here(name).c_str(), F_OK) != 0 && errno == ENOENT;
        return absent ? std::nullopt : std::optional(name);
    }
    const std::string folders = search_path_of(process);
    for (const std::string_view folder : split(folders, ':')) {
        std::string candidate = fmt::format("{}/{}", folder.empty() ? "." : folder, name);
        const std::string path = seen_from_here(candidate);
        struct stat status {};
        if (stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0) {
            return candidate;
        }
    }
    return std::nullopt;
}

} // namespace pmubench
