#pragma once

#include "collector/engine/request.h"

namespace pmubench {

// Throws for options that do not go together, with the reason.
void refuse_conflicts(const Request& request);

} // namespace pmubench
