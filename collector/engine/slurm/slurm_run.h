#pragma once

#include "collector/engine/checkpoint.h"
#include "collector/engine/slurm/job_watch.h"
#include "collector/engine/slurm/slurm_task.h"

namespace pmubench {

// Measures a suite as a job array.
class SlurmRun {
  public:
    // Throws unless Slurm's commands are installed.
    SlurmRun(const PlannedRequest& request, Checkpoint& checkpoint);

    // Submits what the checkpoint lacks, waits, and adds what comes back. What does not is held there as failed,
    // unless an interrupt cancelled it. True when everything came back.
    bool measure();
    // With the job's script, logs and progress.
    void remove_folder() const;

  private:
    std::string file(std::string_view name) const;
    void settle_earlier_job();
    std::vector<std::size_t> unfinished_tasks() const;
    void submit(const std::vector<std::size_t>& tasks);
    void wait(std::size_t total);
    void collect();
    void collect_late_journals();
    void collect_journal(const std::string& path, std::size_t task);
    void mark_lost_jobs();
    Result lost_result(const SuiteJob& job) const;

    const PlannedRequest& request_;
    Checkpoint& checkpoint_;
    Journal& journal_;
    SlurmOptions options_;
    SbatchArguments sbatch_;
    SlurmLayout layout_;
    JobArray job_;
    JobWatch watch_;
};

} // namespace pmubench
