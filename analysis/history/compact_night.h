#pragma once

#include "analysis/model/result.h"

namespace pmubench {

// Makes a night of `nightly` as small as the history keeps it, whatever the number of runs: only the states and a few
// runs of the gated metrics stay one by one, and all else becomes a summary.
void summarize_runs(Result& night);

} // namespace pmubench
