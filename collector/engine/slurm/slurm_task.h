#pragma once

#include "collector/engine/job_runner.h"

namespace pmubench {

// What the tasks of one job array share. Each runs the same command line again, finds this in its environment,
// skips what STEM.journal holds, and writes its benchmarks to STEM.slurm/TASK.journal.
struct SlurmLayout {
    std::string stem; // an absolute path that every node can reach
    std::string fingerprint;
    std::size_t most_tasks = 1;
    std::string revisions; // each source's commit and a comma, since a branch may move while the job waits

    static std::string revisions_of(const PlannedRequest& request);
    Request with_its_revisions(Request request) const;
    std::string folder() const { return stem + ".slurm"; }
    std::size_t task_of(const SuiteJob& job) const { return job.group % most_tasks + 1; }
    // A shell script that runs this pmubench as a task, in the present directory.
    std::string task_script(const std::vector<std::string>& arguments) const;
};

struct SlurmTask {
    SlurmLayout layout;
    std::size_t index = 0;
    std::string node;

    // Which task this process is, if any. The benchmarks that it starts are not told.
    static std::optional<SlurmTask> take_from_environment();
    void measure(const PlannedRequest& request, JobRunner& runner) const;
};

// Slurm ends a task by signalling all its processes, so a benchmark may have died just before pmubench knew why.
void drop_last_failure(std::vector<Journal::Entry>& entries);

} // namespace pmubench
