#pragma once

#include "analysis/model/result.h"

// What holds for the results of every format. The errors name no file.
namespace pmubench {

// Beyond these, time or memory would grow with the square of a file's size.
inline constexpr std::size_t most_metrics_of_series = 10'000;
inline constexpr std::size_t most_gaps_of_file = 10'000'000; // values that some runs have and others lack
inline constexpr std::size_t most_metrics_of_stacks = 64;
inline constexpr double largest_stack_cost = 1e60; // so that sums and their squares are finite
void check_metric_count(const SeriesKey& key, std::size_t metrics);
void check_gap_count(const SeriesKey& key, std::size_t gaps);
// Both, for what pooling the parts would give.
void check_pooled_size(const std::vector<Result>& parts);

// Refuses figures that could be neither judged nor saved.
void check_imported(const Result& result);

} // namespace pmubench
