#include "collector/engine/slurm/job_watch.h"

#include "analysis/base/error.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

namespace pmubench {

using namespace std::chrono_literals;

void JobWatch::refresh(const JobArray& job) {
    SlurmTaskStates current = job.states();
    for (const auto& task : current) {
        if (task.second.is_paused()) {
            paused_.insert(task.first);
        }
    }
    std::erase_if(states_, [](const auto& task) { return !task.second.has_ended(); });
    current.merge(states_);
    states_ = std::move(current);
}

// Slurm's manual asks for few calls to squeue, so the pauses grow with the time already waited.
void JobWatch::wait(const JobArray& job, std::size_t total, const ProgressListener& progress) {
    constexpr auto longest_outage = 10min;
    const auto start = std::chrono::steady_clock::now();
    std::optional<std::chrono::steady_clock::time_point> failing_since;
    while (!interrupted()) {
        const auto now = std::chrono::steady_clock::now();
        try {
            refresh(job);
            failing_since.reset();
            if (active_tasks() == 0) {
                return;
            }
            progress(progress_of(job, total));
        } catch (const Error& error) {
            failing_since = failing_since.value_or(now);
            if (now - *failing_since > longest_outage) {
                throw Error(
                    fmt::format("{}\nSlurm job {} may still be running; --resume waits for it", error.what(), job.id),
                    ExitCode::failed);
            }
        }
        sleep_unless_interrupted(std::clamp<std::chrono::nanoseconds>((now - start) / 20, 500ms, 30s));
    }
}

std::size_t JobWatch::active_tasks() const {
    return static_cast<std::size_t>(
        std::count_if(states_.begin(), states_.end(), [](const auto& task) { return !task.second.has_ended(); }));
}

SlurmTaskState JobWatch::state_of(std::size_t task) const {
    const auto found = states_.find(task);
    return found != states_.end() ? found->second : SlurmTaskState{};
}

Progress JobWatch::progress_of(const JobArray& job, std::size_t total) const {
    const auto waits = [](const auto& task) { return task.second.is_waiting(); };
    const auto waiting = static_cast<std::size_t>(std::count_if(states_.begin(), states_.end(), waits));
    const auto first = std::find_if(states_.begin(), states_.end(), waits);
    const bool has_reason = first != states_.end() && first->second.reason != "None";
    return {fmt::format("Slurm job {}: {} running, {} waiting{}", job.id, active_tasks() - waiting, waiting,
                        has_reason ? " (" + first->second.reason + ')' : ""),
            total - std::min(total, active_tasks()), total};
}

void sleep_unless_interrupted(std::chrono::nanoseconds duration) {
    const auto end = std::chrono::steady_clock::now() + duration;
    while (!interrupted() && std::chrono::steady_clock::now() < end) {
        std::this_thread::sleep_for(50ms);
    }
}

} // namespace pmubench
