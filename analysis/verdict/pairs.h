#pragma once

#include "analysis/model/result.h"

namespace pmubench {

// The same metric, measured side by side.
struct Pairs {
    std::vector<double> baseline, candidate;

    std::size_t size() const { return baseline.size(); }
    // ln(candidate / baseline) of each pair; empty unless every value is positive.
    std::vector<double> log_ratios() const;
    // The quarter that noise disturbed least, by the product of a pair's values. Swapping the two does not change
    // that product, and a slowdown scales it alike in every pair, so the choice favours neither side.
    Pairs quietest_quarter(Better better) const;
};

// Run i of one column goes with run i of the other, if both have a value. Each whole rotation of multiplexed runs is
// pooled into one value.
Pairs pair_runs(const Column& baseline, const Column& candidate, std::size_t rotation = 1);

} // namespace pmubench
