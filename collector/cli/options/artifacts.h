#pragma once

#include "analysis/verdict/comparison.h"

namespace pmubench {

void check_artifacts_folder(const std::string& folder);

// Writes the findings into the files of Linaro's CI, in `gate.artifacts`. A file with nothing to say is removed.
void write_artifacts(const Comparison& comparison, const GateOptions& gate);

} // namespace pmubench
