#pragma once

#include "analysis/base/error.h"
#include "analysis/model/result.h"

namespace pmubench {

// Parses NAME=FORMULA. The name may be followed by traits: `throughput:higher`, `heap:bytes`, `stalled:share`.
Definition parse_definition(std::string_view text);
// For a definition that would hide a measured metric.
Error name_taken_error(const Definition& definition);

// Adds a column for each derived metric whose inputs a series has: the user's, those that the result names, and
// the standard ratios such as `ipc`. Bad formulas, unknown names and cycles among the user's are errors.
// Doing it again changes nothing.
void derive(Result& result, const std::vector<Definition>& user_definitions = {});

// Whether a value of this metric is a share too far outside 0 to 1 to be believed.
bool is_mismeasured(const MetricInfo& info, double value);

} // namespace pmubench
