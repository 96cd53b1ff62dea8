#pragma once

#include "tests/support/support.h"

#include <random>

// Profiles with stacks whose true costs are known.
namespace pmubench::test {

using TrueStacks = std::map<std::string, double>; // "main;load" to its cost in a run

CallStacks stacks_of_runs(const std::vector<TrueStacks>& runs, const std::string& metric = "cpu-time",
                          double sample_weight = 0);
// The benchmark "app", with its totals and a function for each frame.
Series series_with_stacks(const std::vector<TrueStacks>& runs, const std::string& metric = "cpu-time",
                          double sample_weight = 0);

struct SampledMachine {
    std::size_t runs = 20;
    double speed = 1;     // multiplies every cost
    double spread = 0.05; // of the speed, from run to run
};
// Costs are in samples of a millisecond, and the counts are Poisson.
Series sampled_series(const TrueStacks& truth, std::mt19937& random, SampledMachine machine = {});

} // namespace pmubench::test
