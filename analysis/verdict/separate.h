#pragma once

#include "analysis/verdict/rule.h"
#include "analysis/verdict/sample.h"

namespace pmubench {

// How far apart two results of the same code may lie, beyond what the spread of their means suggests.
enum class Drift : std::uint8_t {
    none,     // counts
    residual, // overhead factors, from which pairing has removed most of it
    full,     // times and cycles
};

// Judges a row whose values are recorded from two samples that were taken at different times. At least one has
// a spread. `comparisons` is the number of gated ones.
void judge_separate(ComparisonRow& row, const SideSample& baseline, const SideSample& candidate, const Limits& limits,
                    Drift drift, std::size_t comparisons);

// The same for `exact` and `single`, where the threshold alone decides.
void judge_without_noise(ComparisonRow& row, const SideSample& baseline, const SideSample& candidate,
                         const Limits& limits);

} // namespace pmubench
