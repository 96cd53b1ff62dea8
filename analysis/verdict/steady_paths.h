#pragma once

#include "analysis/verdict/path_tree.h"

namespace pmubench {

// The part of a program that did not change. What it took in a run shows how fast the machine was.
struct SteadyPaths {
    std::vector<bool> holds; // by path; empty where no part can stand for the machine
    double drift = 1;        // its cost in the candidate, over that in the baseline

    bool empty() const { return holds.empty(); }
};

SteadyPaths find_steady_paths(const PathTree& tree, bool paired);

} // namespace pmubench
