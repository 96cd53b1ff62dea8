#pragma once

#include "analysis/model/result.h"

namespace pmubench {

// The label that holds the size: `wanted`, or else the only one that takes several numeric values.
std::string sweep_parameter(const Result& result, const std::string& wanted);

// Maps each benchmark that has the parameter to its curve: the key without the parameter. Where the size is part
// of the name too, "sort 10" and "sort 20" both become "sort {size}".
std::map<SeriesKey, SeriesKey> sweep_curves(const Result& result, const std::string& parameter);

struct SizedResult {
    double size = 0;
    std::string path;
    Result result;
};

// Makes one sweep of results that were measured one size at a time. Those of equal size are repeats.
Result join_sizes(std::vector<SizedResult> parts, const std::string& parameter);

} // namespace pmubench
