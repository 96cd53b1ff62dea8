#pragma once

#include "analysis/base/error.h"

namespace pmubench {

inline Error system_wide_refusal() {
    return Error("it exists only system-wide (uncore, energy), so it cannot be counted for one command",
                 ExitCode::failed);
}

} // namespace pmubench
