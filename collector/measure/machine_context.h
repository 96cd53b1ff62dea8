#pragma once

#include "analysis/model/result.h"

namespace pmubench {

// The CPU model, kernel, host and time. `privilege` and `commit` are left empty.
Context machine_context(const std::string& root = "");

// HEAD of the git repository that holds this folder; empty when there is none.
std::string git_head(const std::string& folder);

} // namespace pmubench
