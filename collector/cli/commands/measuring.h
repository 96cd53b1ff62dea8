#pragma once

#include "collector/cli/options/request_options.h"

namespace pmubench {

// How `run` and `ab` end: runs the request under a progress bar and reports, or with --dry-run prints its plan.
ExitCode run_and_report(const Request& request, const RequestOptions& options, Console& console);

} // namespace pmubench
