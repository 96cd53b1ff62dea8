#include "collector/harness/harness_programs.h"

#include "analysis/base/descriptor.h"
#include "analysis/base/text_input.h"
#include "collector/spawn/run_process.h"
#include "collector/system/shell_words.h"

#include <cstring>
#include <fcntl.h>
#include <set>
#include <unistd.h>

namespace pmubench {
namespace {

ProcessResult ask_harness(const Workload& program, std::initializer_list<std::string> flags) {
    Process process = program.beside(program.command);
    process.command.insert(process.command.end(), flags);
    process.input = program.input;
    process.capture_output = true;
    return run_process(process);
}

struct HarnessListing {
    std::vector<std::string> cases;
    bool fixes_iterations = true;
    std::optional<Failure> failure;
};

HarnessListing list_harness_cases(const Workload& program) {
    const std::string list = "--benchmark_list_tests=true";
    const ProcessResult all = ask_harness(program, {list});
    if (!all.failure.empty()) {
        return {.failure = Failure{0, "listing the cases " + all.failure, all.error_tail}};
    }
    // Lines that also come when no case matches are the program's own.
    const ProcessResult none = ask_harness(program, {list, "--benchmark_filter=^$"});
    std::set<std::string_view> seen{""};
    for (std::string_view text = none.standard_output; !text.empty();) {
        seen.insert(take_line(text));
    }
    HarnessListing listing;
    for (std::string_view text = all.standard_output; !text.empty();) {
        if (const std::string_view line = take_line(text); seen.insert(line).second) {
            listing.cases.emplace_back(line);
        }
    }
    if (listing.cases.empty()) {
        return {.failure = Failure{0, "it listed no cases; is it a Google Benchmark program?", all.error_tail}};
    }
    // Before 1.8 the library complains of the "x", though not every main() then fails.
    const ProcessResult fixed = ask_harness(program, {list, "--benchmark_min_time=1x"});
    listing.fixes_iterations =
        fixed.failure.empty() && fixed.standard_error.find("expected to be a double") == std::string::npos;
    return listing;
}

} // namespace

void HarnessPrograms::add(Collector& collector, const Workload& workload) {
    Workload idle = workload;
    idle.command = shell_command(":");
    idle.input = idle.prepare = "";
    idle.expect_failure = false;
    Program& program = programs_.emplace_back(Program{workload, std::make_unique<Measurement>(collector, idle)});
    // The one idle run gives a failing clean-up a series to be recorded in.
    if (!program.hooks->start() || !program.hooks->run_once()) {
        return;
    }
    const HarnessListing listing = list_harness_cases(workload);
    program.failure = listing.failure;
    fix_iterations_ = fix_iterations_ && listing.fixes_iterations;
    for (const std::string& name : listing.cases) {
        if (holders_[name].empty()) {
            cases_.push_back(name);
        }
        holders_[name].push_back(programs_.size() - 1);
    }
}

void HarnessPrograms::finish(Result& result) {
    bool any_failed = false;
    for (Program& program : programs_) {
        Result hooks;
        program.hooks->finish(hooks);
        if (!program.failure && !hooks.series.empty() && !hooks.series.front().failures.empty()) {
            program.failure = hooks.series.front().failures.front();
        }
        any_failed = any_failed || program.failure;
    }
    if (!any_failed || interrupted()) {
        return;
    }
    for (const Program& program : programs_) {
        if (program.failure) {
            record_failure(result, program.workload, *program.failure);
        } else {
            series_in(result, program.workload.key).column(metrics::exec_status).add(Reading::of(State::pass));
        }
    }
}

bool looks_like_google_benchmark(const std::string& path) {
    // The shared library's name, and the static one's usage text. Put together here, or pmubench would look like one.
    const std::string stem = std::string("benchmark");
    const std::string signs[] = {"lib" + stem + ".so", "lib" + stem + "_main.so", "[--" + stem + "_list_tests="};
    constexpr off_t searched_limit = off_t{256} << 20;
    constexpr off_t overlap = 64;
    constexpr off_t block_size = 1 << 16;

    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    std::string block(block_size, '\0');
    for (off_t offset = 0; file && offset < searched_limit; offset += block_size - overlap) {
        const ssize_t size = ::pread(file.get(), block.data(), block.size(), offset);
        if (size <= 0 || (offset == 0 && !block.starts_with("\177ELF"))) {
            break;
        }
        for (const std::string& sign : signs) {
            if (::memmem(block.data(), static_cast<std::size_t>(size), sign.data(), sign.size()) != nullptr) {
                return true;
            }
        }
    }
    return false;
}

} // namespace pmubench
