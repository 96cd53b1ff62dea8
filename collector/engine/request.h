#pragma once

#include "analysis/verdict/comparison.h"
#include "collector/engine/checkout/cache.h"
#include "collector/engine/checkout/snapshot.h"
#include "collector/engine/plan.h"

namespace pmubench {

struct SlurmOptions {
    std::vector<std::string> sbatch_arguments;
    std::size_t most_tasks = 1000;           // Slurm's highest index, unless a site has changed MaxArraySize
    std::vector<std::string> task_arguments; // with which pmubench makes the same request on a node
};

// What to measure, and how. It is a plain value: to measure something else, change a copy.
struct Request {
    Suite suite; // its variants, if it has a design, are interleaved
    PlanOptions part;
    std::vector<Source> sources; // one for each variant, which then runs in a checkout; else all run where they are
    CacheOptions cache;
    MeasureOptions options;
    bool simulate = false;
    std::uint64_t seed = 0;
    std::optional<std::size_t> layouts; // the most link orders that are tried for each side

    GateOptions gate;                       // what must be counted whole, and settled before interleaving ends
    std::vector<ThresholdRule> thresholds;  // the result carries them to every later comparison
    std::shared_ptr<const Result> baseline; // that the result must be comparable with, if any
    std::string baseline_path;
    bool remeasure = false; // the first side is the baseline's code: the first source, or without any, what was kept
    bool keep = false;      // the programs, beside the output
    Labels details;         // for the result's context

    std::string commit;  // empty for git's HEAD
    std::string machine; // empty for the CPU's model
    std::string output;  // where the result is saved, and progress beside it; may be empty
    bool resume = false;
    std::string settings; // as text, the user's options that a resumed run must share
    std::optional<SlurmOptions> slurm;
};

// Two readings of one suite, each without variants, as its baseline and its candidate: for a request with two sources.
Suite paired_suite(Suite baseline, const Suite& candidate);

} // namespace pmubench
