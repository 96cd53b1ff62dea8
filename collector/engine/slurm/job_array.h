#pragma once

#include "collector/engine/slurm/sbatch_arguments.h"

#include <map>
#include <string>
#include <vector>

namespace pmubench {

struct SlurmTaskState {
    std::string state; // as squeue spells it: PENDING, RUNNING, TIMEOUT...
    std::string node, reason;

    bool has_ended() const;
    bool is_waiting() const; // for a node, or to be released
    bool is_paused() const { return state == "SUSPENDED" || state == "STOPPED"; }
};
using SlurmTaskStates = std::map<std::size_t, SlurmTaskState>;

// A job array, driven through sbatch, squeue and scancel.
struct JobArray {
    std::string name;        // unique to its folder, which tells it from a later job with the same number
    std::string name_prefix; // the user's, which may change when resuming
    std::string id, cluster; // the cluster is empty unless sbatch named one

    // The output of task I goes to FOLDER/I.log. After an interrupt, `id` may stay empty.
    void submit(const std::string& script, const std::string& folder, const std::vector<std::size_t>& tasks,
                const SbatchArguments& given);
    // What `sbatch --parsable` printed: ID or ID;CLUSTER. False when it is neither.
    bool take_receipt(std::string_view receipt);
    std::string receipt() const;

    // Slurm forgets tasks soon after they end, and at once those cancelled while pending. Throws when squeue fails.
    SlurmTaskStates states() const;
    // By its name when the id is unknown. Why it could not be cancelled; empty when it was.
    std::string cancel() const;
};

// "1-3,7" from ascending numbers.
std::string slurm_index_ranges(const std::vector<std::size_t>& indices);

} // namespace pmubench
