#pragma once

#include "analysis/bisect/bisection.h"
#include "collector/engine/planned_request.h"
#include "collector/system/clock.h"

namespace pmubench {

struct BisectListener {
    Listener measuring;
    // After each measurement, with the state to save, the trial that it added, and the commits that were in question.
    std::function<void(const BisectState&, const BisectTrial&, const std::string& subject, std::size_t suspects)>
        measured = [](const BisectState&, const BisectTrial&, const std::string&, std::size_t) {};
};

// Throws for a request that no search can follow.
void check_bisectable(const Request& request);

// Finds the commits between the request's two sources, both revisions, that made its benchmarks worse. `state` is
// empty, or that of an unfinished search with the same request. No measurement begins after the deadline. The
// request's `output` and `resume` apply to the first comparison, of BAD with GOOD.
Bisection run_bisection(const Request& request, BisectState state = {}, const BisectListener& listener = {},
                        std::optional<Clock::time_point> deadline = {});

} // namespace pmubench
