#pragma once

#include "collector/engine/slurm/job_array.h"
#include "collector/measure/measurement.h"

#include <chrono>
#include <set>

namespace pmubench {

// Follows a job array through the queue, and remembers what Slurm forgets.
class JobWatch {
  public:
    // Asks once. Throws when squeue fails.
    void refresh(const JobArray& job);
    // Until every task has ended, or an interrupt comes. Throws when squeue has failed for ten minutes.
    void wait(const JobArray& job, std::size_t total, const ProgressListener& progress);

    std::size_t active_tasks() const;
    // Empty for a task that left the queue without being seen to end.
    SlurmTaskState state_of(std::size_t task) const;
    bool was_paused(std::size_t task) const { return paused_.contains(task); }

  private:
    Progress progress_of(const JobArray& job, std::size_t total) const;

    SlurmTaskStates states_;
    std::set<std::size_t> paused_;
};

void sleep_unless_interrupted(std::chrono::nanoseconds duration);

} // namespace pmubench
