#include "collector/engine/slurm/slurm_run.h"

#include "analysis/base/error.h"
#include "analysis/base/file.h"
#include "collector/engine/slurm/task_request.h"
#include "collector/profile/code_hash.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <unistd.h>

namespace pmubench {
namespace {

void require_slurm_programs() {
    for (const char* program : {"sbatch", "squeue", "scancel"}) {
        if (!find_program({{program}})) {
            throw Error(
                fmt::format("--slurm needs {}, which is not on the PATH; run pmubench on a node that can submit "
                            "jobs, or split the suite with --shard",
                            program));
        }
    }
}

std::string end_of_task_log(const std::string& path) {
    constexpr std::streamoff kept = 2000;
    std::ifstream log(path, std::ios::ate);
    log.seekg(std::max<std::streamoff>(log.tellg() - kept, 0));
    return {std::istreambuf_iterator<char>(log), {}};
}

} // namespace

SlurmRun::SlurmRun(const PlannedRequest& request, Checkpoint& checkpoint)
    : request_(request), checkpoint_(checkpoint), journal_(checkpoint.journal()),
      options_(request.slurm.value_or(SlurmOptions{})), sbatch_(options_.sbatch_arguments),
      layout_{
          std::filesystem::absolute(request.saves_progress() ? request.output : fmt::format("pmubench-{}", ::getpid())),
          checkpoint.fingerprint(), options_.most_tasks, SlurmLayout::revisions_of(request)},
      job_{"pmubench-" + code_hash(layout_.stem), sbatch_.name_prefix} {
    require_slurm_programs();
}

bool SlurmRun::measure() {
    settle_earlier_job();
    if (!sbatch_.notes.empty()) {
        journal_.hold("0/sbatch", {.notes = sbatch_.notes});
    }
    if (const std::vector<std::size_t> tasks = unfinished_tasks(); !tasks.empty() && !interrupted()) {
        submit(tasks);
        wait(tasks.size());
        collect();
        collect_late_journals();
    }
    if (interrupted()) {
        return false;
    }
    const bool complete = unfinished_tasks().empty();
    mark_lost_jobs();
    return complete;
}

void SlurmRun::remove_folder() const {
    std::error_code ignored; // NFS keeps a file for as long as a node has it open
    std::filesystem::remove_all(layout_.folder(), ignored);
}

std::string SlurmRun::file(std::string_view name) const {
    return fmt::format("{}/{}", layout_.folder(), name);
}

// A job outlives a pmubench that was killed, and would go on writing to the folder.
void SlurmRun::settle_earlier_job() {
    const bool is_known = job_.take_receipt(read_setting(file("job")).value_or(""));
    if (is_known) {
        watch_.refresh(job_);
    }
    if (watch_.active_tasks() > 0 && !request_.resume) {
        throw Error(fmt::format("Slurm job {0} of an earlier run is still in the queue; add --resume to wait for it, "
                                "or end it with `scancel {0}`",
                                job_.id));
    }
    checkpoint_.open();
    if (watch_.active_tasks() > 0) {
        wait(watch_.active_tasks());
    }
    if (!std::filesystem::exists(layout_.folder())) {
        return;
    }
    if (!is_known) { // killed before it had saved the job's number
        job_.cancel();
    }
    if (request_.resume) {
        collect();
    }
    if (!journal_.write_failure().empty()) { // the folder then has the only copy
        throw Error(journal_.write_failure());
    }
    if (!interrupted()) {
        std::filesystem::remove_all(layout_.folder());
    }
    job_ = {job_.name, job_.name_prefix};
    watch_ = {};
}

std::vector<std::size_t> SlurmRun::unfinished_tasks() const {
    std::set<std::size_t> tasks;
    for (const SuiteJob& job : request_.plan.jobs) {
        if (!journal_.has(job.key())) {
            tasks.insert(layout_.task_of(job));
        }
    }
    return {tasks.begin(), tasks.end()};
}

void SlurmRun::submit(const std::vector<std::size_t>& tasks) {
    std::filesystem::create_directory(layout_.folder());
    try {
        save_task_request(layout_.folder(), request_);
        write_atomically(file("job.sh"),
                         [&](std::ostream& out) { out << layout_.task_script(options_.task_arguments); });
        job_.submit(file("job.sh"), layout_.folder(), tasks, sbatch_);
    } catch (const Error&) {
        remove_folder();
        if (journal_.is_empty()) {
            journal_.remove();
        }
        throw;
    }
    write_atomically(file("job"), [&](std::ostream& out) { out << job_.receipt() << '\n'; });
}

void SlurmRun::wait(std::size_t total) {
    watch_.wait(job_, total, request_.listener.progress);
    if (const std::string failure = interrupted() ? job_.cancel() : ""; !failure.empty()) {
        journal_.hold("0/cancel",
                      {.notes = {{"slurm-not-cancelled",
                                  fmt::format("Slurm job {} may still be running: {}", job_.id, failure)}}});
    }
}

// The folder is listed, not probed, since NFS may still remember that a journal was not there.
void SlurmRun::collect() {
    for (const auto& found : std::filesystem::directory_iterator(layout_.folder())) {
        if (found.path().extension() == ".journal") {
            collect_journal(found.path(), std::strtoull(found.path().stem().c_str(), nullptr, 10));
        }
    }
}

// A task that completed has written everything, but NFS caches what it knows of a file for up to a minute.
void SlurmRun::collect_late_journals() {
    constexpr int most_looks = 35;
    const auto completed = [&](std::size_t task) { return watch_.state_of(task).state == "COMPLETED"; };
    for (int look = 0; look < most_looks && !interrupted() && std::ranges::any_of(unfinished_tasks(), completed);
         ++look) {
        sleep_unless_interrupted(std::chrono::seconds(2));
        collect();
    }
}

void SlurmRun::collect_journal(const std::string& path, std::size_t task) {
    std::vector<Journal::Entry> entries = Journal::read(path, layout_.fingerprint);
    if (const std::string state = watch_.state_of(task).state; !state.empty() && state != "COMPLETED") {
        drop_last_failure(entries);
    }
    for (Journal::Entry& entry : entries) {
        if (watch_.was_paused(task) && !entry.result.series.empty()) {
            entry.result.notes.push_back(
                {"slurm-suspended",
                 "Slurm suspended this benchmark's task, so a wall time may include the pause; "
                 "use a partition without preemption or gang scheduling",
                 entry.result.series.front().key.benchmark});
        }
        if (!journal_.has(entry.key)) {
            journal_.record(entry.key, std::move(entry.result));
        }
    }
}

void SlurmRun::mark_lost_jobs() {
    for (const SuiteJob& job : request_.plan.jobs) {
        if (!journal_.has(job.key())) {
            journal_.hold(job.key(), lost_result(job));
        }
    }
}

Result SlurmRun::lost_result(const SuiteJob& job) const {
    const std::size_t task = layout_.task_of(job);
    const SlurmTaskState state = watch_.state_of(task);
    const std::string log = file(fmt::format("{}.log", task));
    std::string cause = fmt::format("Slurm task {}_{} {} before it had measured this", job_.id, task,
                                    state.state.empty() ? "left the queue" : "ended as " + state.state);
    if (state.state == "FAILED" && !std::filesystem::exists(log)) {
        cause += fmt::format(" ({}); can the nodes write to {}?", state.reason, layout_.folder());
    }
    Result result{.notes = {{"slurm-task-lost", "some Slurm tasks did not finish; the same command with --resume "
                                                "submits only their benchmarks, if it saves with --output"}}};
    for (const SuiteSide& side : job.sides) {
        record_failure(result, {side.workload.key}, {0, cause, end_of_task_log(log)});
        if (!state.node.empty()) {
            result.series.back().details["node"] = state.node;
        }
    }
    return result;
}

} // namespace pmubench
