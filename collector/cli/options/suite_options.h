#pragma once

#include "analysis/verdict/comparison.h"
#include "collector/cli/options/input_options.h"
#include "collector/cli/options/measure_options.h"
#include "collector/cli/options/suite_defaults.h"
#include "collector/engine/plan.h"
#include "collector/engine/slurm/job_array.h"

namespace pmubench {

// What `run` and `ab` share beyond one plain command: suites, sweeps, harnesses, simulation, and spreading the work.
struct SuiteSettings {
    std::string path;
    std::vector<SweepParameter> parameters;
    Harness harness = Harness::unstated;
    bool simulate = false, dry_run = false, resume = false, slurm = false;
    Shard shard;
    SlurmOptions slurm_options;
    SuiteDefaults defaults;

    // Adds these options to the command's others, all of which [defaults] may then set.
    void add_options(Options& all);
    // Throws for an option that lacks the one it belongs to.
    void check() const;
    // What the command line gave, less the options that a resumed run may change.
    std::string measuring_options() const;

    // Reads --suite, and applies its [defaults], thresholds and metrics to the other settings.
    Suite read(const Invocation& invocation, MeasureSettings& measuring, GateOptions& gate, ViewSettings& view,
               bool all_variants);
    // The commands of a command line, as a suite of one benchmark.
    Suite suite_of(const std::vector<Workload>& sides) const;
};

} // namespace pmubench
