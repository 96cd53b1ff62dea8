#pragma once

#include "analysis/verdict/paired.h"

// The order in which a linker happens to place functions moves a program's time by some percent. Each link is one draw
// of that luck, however often it is run, so a small change between two builds is judged over several links.
namespace pmubench {

// A ratio whose whole interval is further from 1 than this is taken for no luck.
inline constexpr double most_link_luck = 0.25;

// True for times, cycles, misses and memory; false for counts of the work itself, such as instructions.
bool moves_with_link_order(std::string_view metric, const MetricInfo& info);

// Whether other link orders could alter the outcome of this comparison of one benchmark as it was built.
bool may_be_link_luck(const Comparison& comparison, const Result& result);

// Judges a row by the runs of relinked programs, with each layout as one observation. False, with the row as it was,
// unless there are two layouts or more. `rotation` is as for `pair_runs`.
bool judge_over_layouts(ComparisonRow& row, const Series& baseline, const Series& candidate, std::size_t rotation,
                        const Limits& limits, const Look& look);

} // namespace pmubench
