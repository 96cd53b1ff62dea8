#pragma once

#include "analysis/verdict/rule.h"
#include "analysis/verdict/steady_paths.h"

namespace pmubench {

// By how much a path changed, beyond what the machine's speed explains.
struct PathChange {
    double difference = 0;
    Uncertainty uncertainty;
    // For a path that one side has run after run and the other never: the variance that decides whether it is real.
    std::optional<double> variance_of_presence;

    double least_real_change(double alpha) const;
};

struct PathNoise {
    bool paired = false; // run i of one side was made beside run i of the other
    bool drifts = false; // the metric follows the speed of the machine
};

// One for each path of the tree.
std::vector<PathChange> estimate_path_changes(const PathTree& tree, const SteadyPaths& steady, PathNoise noise);

} // namespace pmubench
