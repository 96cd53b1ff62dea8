#pragma once

#include "analysis/model/result.h"

namespace pmubench {

inline constexpr std::size_t max_sweep_points = 100'000;

struct SweepParameter {
    std::string name;
    std::vector<std::string> values;
};

// NAME=A,B,C, where "\," is a comma within a value.
SweepParameter parse_sweep_parameter(std::string_view text);
// Throws for a bad name, no values, or a value that comes twice.
void check_sweep_parameter(const SweepParameter& parameter);

// How many points the cross product has; more than the limit is an error.
std::size_t count_sweep_points(const std::vector<SweepParameter>& parameters);
// One of those points, with the last parameter changing fastest. No parameters give one empty point.
Labels sweep_point(const std::vector<SweepParameter>& parameters, std::size_t index);

} // namespace pmubench
