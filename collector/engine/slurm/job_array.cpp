#include "collector/engine/slurm/job_array.h"

#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "collector/spawn/run_process.h"
#include "collector/system/interrupt.h"
#include "collector/system/shell_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unistd.h>

namespace pmubench {
namespace {

// Users keep variables such as SQUEUE_PARTITION and SCANCEL_INTERACTIVE in their profiles. They would hide our job,
// and SBATCH_WAIT would keep its number from us until it has ended.
Process slurm_client(const std::string& program, const std::vector<std::string>& arguments) {
    Process process{.command = {"env"}, .capture_output = true};
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view variable = *entry;
        if (variable.starts_with("SQUEUE_") || variable.starts_with("SCANCEL_") ||
            variable.starts_with("SBATCH_WAIT=")) {
            process.command.push_back(fmt::format("--unset={}", variable.substr(0, variable.find('='))));
        }
    }
    process.command.push_back(program);
    process.command.insert(process.command.end(), arguments.begin(), arguments.end());
    return process;
}

ProcessResult run_slurm_client(const JobArray& job, const std::string& program, std::vector<std::string> arguments) {
    if (!job.cluster.empty()) {
        arguments.insert(arguments.begin(), "--clusters=" + job.cluster);
    }
    Process process = slurm_client(program, arguments);
    process.timeout = 120;
    return run_process(process, true);
}

std::string slurm_client_failure(std::string_view program, const ProcessResult& result) {
    return fmt::format("{} {}: {}", program, result.failure, trim(result.error_tail));
}

// sbatch replaces %-symbols in the whole path, the working directory included.
std::string slurm_log_pattern(const std::string& folder) {
    if (folder.find('\\') != std::string::npos) {
        throw Error(fmt::format("Slurm cannot write to {}, which has a backslash in it", folder));
    }
    return with_percent_doubled(folder) + "/%a.log";
}

std::string why_not_submitted(const ProcessResult& result) {
    if (result.failure.empty()) {
        return fmt::format("sbatch gave no job number, as with --quiet or --test-only\n{}",
                           trim(result.standard_output + result.error_tail));
    }
    const bool is_too_large = result.standard_error.find("Invalid job array") != std::string::npos ||
                              result.standard_error.find("MaxSubmit") != std::string::npos;
    return "Slurm did not take the job: " + slurm_client_failure("sbatch", result) +
           (is_too_large ? "\nif the array is larger than this cluster allows, lower --slurm-tasks" : "");
}

} // namespace

bool SlurmTaskState::has_ended() const {
    // A preempted task that is requeued is waiting instead.
    constexpr std::array ends{"BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
                              "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
    return std::find(ends.begin(), ends.end(), state) != ends.end();
}

bool SlurmTaskState::is_waiting() const {
    constexpr std::array waits{"PENDING", "REQUEUED", "REQUEUE_FED", "REQUEUE_HOLD", "RESV_DEL_HOLD", "SPECIAL_EXIT"};
    return std::find(waits.begin(), waits.end(), state) != waits.end();
}

void JobArray::submit(const std::string& script, const std::string& folder, const std::vector<std::size_t>& tasks,
                      const SbatchArguments& given) {
    // Of two equal options the later wins: the user may change the first ones, but not the last.
    const std::string log = slurm_log_pattern(folder);
    std::vector<std::string> arguments{"--output=" + log, "--error=" + log, "--open-mode=append"};
    arguments.insert(arguments.end(), given.passed.begin(), given.passed.end());
    // Given the script itself, sbatch would search the user's words in it for #PBS lines and carriage returns.
    arguments.insert(arguments.end(), {"--parsable", "--job-name=" + name_prefix + name,
                                       "--array=" + slurm_index_ranges(tasks) + given.throttle,
                                       "--wrap=exec /bin/sh " + quote_word(script)});
    ProcessResult result = run_process(slurm_client("sbatch", arguments));
    // An older Slurm gives a job every node of --nodelist, where a newer one chooses among them.
    if (result.standard_error.find("invalid number of nodes") != std::string::npos) {
        std::erase(arguments, "--nodes=1");
        result = run_process(slurm_client("sbatch", arguments));
    }
    if (take_receipt(result.standard_output) || interrupted()) {
        return;
    }
    cancel(); // the controller may have taken the job, and only its answer be lost
    throw Error(why_not_submitted(result));
}

bool JobArray::take_receipt(std::string_view receipt) {
    receipt = trim(receipt);
    receipt.remove_prefix(receipt.rfind('\n') + 1); // a site's filter may print lines of its own first
    const std::string_view number = receipt.substr(0, receipt.find(';'));
    if (number.empty() || number.find_first_not_of("0123456789") != std::string_view::npos) {
        return false;
    }
    id = number;
    cluster = receipt.substr(std::min(number.size() + 1, receipt.size()));
    return true;
}

std::string JobArray::receipt() const {
    return cluster.empty() ? id : id + ';' + cluster;
}

SlurmTaskStates JobArray::states() const {
    const ProcessResult result = run_slurm_client(
        *this, "squeue", {"--noheader", "--array", "--states=all", "--jobs=" + id, "--format=%K|%T|%N|%r|%j"});
    if (!result.failure.empty() && result.standard_error.find("Invalid job id") == std::string::npos) {
        throw Error(slurm_client_failure("squeue", result), ExitCode::failed);
    }
    SlurmTaskStates states;
    for (const std::string_view line : split(result.standard_output, '\n')) {
        const std::vector<std::string_view> fields = split(line, '|');
        if (fields.size() >= 5 && line.ends_with(name)) {
            states[static_cast<std::size_t>(parse_number(fields[0]).value_or(0))] = {
                std::string(fields[1]), std::string(fields[2]), std::string(fields[3])};
        }
    }
    return states;
}

std::string JobArray::cancel() const {
    const ProcessResult result =
        id.empty()
            ? run_slurm_client(*this, "scancel", {"--name=" + name_prefix + name, fmt::format("--user={}", getuid())})
            : run_slurm_client(*this, "scancel", {id});
    return result.failure.empty() ? "" : slurm_client_failure("scancel", result);
}

std::string slurm_index_ranges(const std::vector<std::size_t>& indices) {
    std::vector<std::string> ranges;
    for (std::size_t first = 0, last = 0; first < indices.size(); first = ++last) {
        while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1) {
            ++last;
        }
        ranges.push_back(first == last ? std::to_string(indices[first])
                                       : fmt::format("{}-{}", indices[first], indices[last]));
    }
    return join(ranges, ",");
}

} // namespace pmubench
