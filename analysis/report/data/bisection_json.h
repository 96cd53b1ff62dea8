#pragma once

#include "analysis/base/json_writer.h"
#include "analysis/verdict/culprit.h"

namespace pmubench {

struct Bisection;

// A list, as the value of a report's `culprits`.
void write_culprits(JsonWriter& json, const std::vector<Culprit>& culprits);
void write_json_of(JsonWriter& json, const Bisection& bisection);

} // namespace pmubench
