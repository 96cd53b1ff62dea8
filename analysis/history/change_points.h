#pragma once

#include "analysis/verdict/rule.h"

#include <span>
#include <vector>

namespace pmubench {

inline constexpr std::size_t shortest_segment = 5;

// Where each segment but the first starts, in the partition that minimises the absolute deviations from the
// segments' levels, in units of `noise`, plus 3 ln n for each change. Takes time linear in the values.
std::vector<std::size_t> partition_levels(std::span<const double> values, double noise);

struct LevelStep {
    std::size_t first = 0;        // the first value at the new level
    double before = 0, after = 0; // the medians of the segments on either side
};

// The steps in one value per night that are beyond the limits. The first and the last level may be a single night.
std::vector<LevelStep> find_steps(std::span<const double> values, const Limits& limits);
// Of a step among that many values. As in `check`, the newest night alone confirms no regression.
Verdict verdict_of_step(const LevelStep& step, std::size_t values, const MetricInfo& info);

} // namespace pmubench
