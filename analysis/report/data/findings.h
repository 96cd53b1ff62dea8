#pragma once

#include "analysis/verdict/comparison.h"

namespace pmubench {

inline constexpr const char* regressions_file = "results.regressions";

// The lists that Linaro's CI reads, one finding a line, by file name. One with nothing to say is there, and empty.
std::map<std::string, std::string> finding_files(const Comparison& comparison, const GateOptions& gate);

} // namespace pmubench
