#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "collector/measure/measurement.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace pmubench {

Process Workload::process() const {
    std::vector<std::string> words = wrapper;
    words.insert(words.end(), command.begin(), command.end());
    return {.command = std::move(words),
            .directory = directory,
            .input = input,
            .environment = environment,
            .timeout = timeout,
            .capture_output = static_cast<bool>(inspect)};
}

void Workload::add_inspector(std::function<void(RunInspection&)> inspector) {
    inspect = [earlier = std::move(inspect), later = std::move(inspector)](RunInspection& run) {
        if (earlier) {
            earlier(run);
        }
        if (run.failure.empty()) {
            later(run);
        }
    };
}

Process Workload::beside(std::vector<std::string> other) const {
    return {.command = std::move(other), .directory = directory, .environment = environment, .timeout = timeout};
}

std::string Workload::program_file() const {
    const std::optional<std::string> program = find_program(beside(command));
    return program ? std::filesystem::path(directory) / *program : "";
}

bool is_always_measured(std::string_view metric) {
    return std::find(always_measured.begin(), always_measured.end(), metric) != always_measured.end();
}

Series& series_in(Result& result, const SeriesKey& key) {
    const auto found = std::find_if(result.series.begin(), result.series.end(),
                                    [&](const Series& series) { return series.key == key; });
    return found != result.series.end() ? *found : result.series.emplace_back(Series{key});
}

void record_failure(Result& result, const Workload& workload, Failure failure) {
    Series& series = series_in(result, workload.key);
    series.column(metrics::exec_status).add(Reading::of(workload.expect_failure ? State::xfail : State::fail));
    if (!workload.expect_failure) {
        series.failures.push_back(std::move(failure));
    }
}

void check_startable(const Workload& workload) {
    const Process process = workload.process();
    const auto refusal = [&process](int error, Ending::Step step) {
        return Error(why_not_started({Ending::Kind::not_started, error, step}, process));
    };
    struct stat input {};
    const bool has_input = !workload.input.empty() && stat(workload.input.c_str(), &input) == 0;
    if (has_input && (S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode))) {
        throw Error(fmt::format("--input: {} is a pipe, which only one run could read; save it to a file first",
                                printable(workload.input)));
    }
    if (has_input && S_ISDIR(input.st_mode)) {
        throw refusal(EISDIR, Ending::Step::open_input);
    }
    if (!workload.setup.empty() || !workload.prepare.empty()) {
        return;
    }
    if (!workload.input.empty() && access(workload.input.c_str(), R_OK) != 0) {
        throw refusal(errno, Ending::Step::open_input);
    }
    if (!find_program(process)) {
        throw refusal(ENOENT, Ending::Step::execute);
    }
}

} // namespace pmubench
