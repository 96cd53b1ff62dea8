#include "collector/engine/kept/traced_run.h"

#include "analysis/base/file.h"
#include "analysis/base/pattern.h"
#include "analysis/base/temporary_folder.h"
#include "analysis/base/text.h"
#include "collector/spawn/run_process.h"

#include <utility>

namespace pmubench {

void Loads::read(std::string_view log, const std::filesystem::path& folder) {
    for (std::string_view line : split(log, '\n')) {
        line.remove_prefix(line.find('\t') + 1); // the process's number
        const auto takes = [&line](std::string_view start) {
            const bool starts = line.starts_with(start);
            line.remove_prefix(starts ? start.size() : 0);
            return starts && !line.empty();
        };
        if (takes("transferring control: ")) {
            programs.emplace_back(line);
        } else if (takes("calling init: ")) {
            libraries.insert(in_real_folder(folder / line));
        } else if (takes("file=")) {
            const std::string_view name = line.substr(0, line.find(" ["));
            const bool is_opened = line.find(";  dynamically loaded by ") != std::string_view::npos;
            if (name.starts_with('/') || (is_opened && name.find('/') != std::string_view::npos)) {
                asked_by_path.emplace(name);
            }
        }
    }
}

TracedRun::TracedRun(Workload workload, const MeasureOptions& options)
    : workload_(std::move(workload)), hooks_(workload_, options) {
    if (hooks_.set_up() || hooks_.prepare(0)) {
        return;
    }
    const TemporaryFolder logs;
    Process process = workload_.process();
    process.environment["LD_DEBUG"] = "files";
    process.environment["LD_DEBUG_OUTPUT"] = logs / "log";
    process.environment["BENCHMARK_MIN_TIME"] = "0"; // one iteration of each case of Google Benchmark is enough
    hooks_.spawner().announce_run();
    has_run_ = run_process(process).ending.ended_by_itself();
    for (const auto& log : std::filesystem::directory_iterator(logs.path())) {
        loads_.read(read_file(log.path()), std::filesystem::current_path() / workload_.directory);
    }
}

TracedRun::~TracedRun() {
    try {
        hooks_.clean_up();
        hooks_.spawner().stop();
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the measured runs report a hook that fails
    }
}

std::filesystem::path in_real_folder(const std::filesystem::path& file) {
    std::error_code unreadable;
    const std::filesystem::path folder =
        std::filesystem::weakly_canonical(std::filesystem::absolute(file).parent_path(), unreadable);
    return unreadable ? std::filesystem::absolute(file).lexically_normal() : folder / file.filename();
}

bool is_system_library(const std::filesystem::path& file) {
    return Pattern("^(/usr)?/lib(32|64|x32)?/|^/(nix|gnu)/store/").found_in(file.native());
}

} // namespace pmubench
