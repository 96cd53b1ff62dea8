#pragma once

#include "analysis/verdict/comparison.h"
#include "collector/cli/options/suite_defaults.h"

namespace pmubench {

// For a result's details: how `run` was called, as far as that bears on what it measured.
Labels details_of_invocation(const SuiteDefaults& options, const std::vector<std::string>& command);

// Where runs that were measured apart leave a comparison open, adds a note with the command that interleaves them.
// `options` are those of the comparing command. Nothing is run.
void name_settling_command(Comparison& comparison, const Result& baseline, const std::string& baseline_path,
                           const Result& candidate, const SuiteDefaults& options);

} // namespace pmubench
