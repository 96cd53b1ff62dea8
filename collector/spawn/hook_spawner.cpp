#include "collector/spawn/hook_spawner.h"

#include "collector/system/interrupt.h"
#include "collector/system/process_tree.h"

#include <unistd.h>

#include <algorithm>
#include <numeric>

namespace pmubench {
namespace {

constexpr double longest_server_start_seconds = 1;
// The timers of a server that has nothing to do stay below these.
constexpr double idle_server_share = 0.005, idle_server_seconds = 0.0005;

} // namespace

Execution HookSpawner::run(Launch hook) {
    end_period();
    if (spawner_.process() == 0 && spawner_.try_to_start()) {
        const perf_event_attr clock{
            .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK, .exclude_kernel = 1};
        clock_.emplace(system_kernel(), CounterPlan{{{clock}}}, spawner_.process());
        clock_->set_enabled(true);
    }
    hook.keep_orphans = true;
    Execution execution = spawner_.run(hook).front();
    has_servers_ = execution.leftovers != Leftovers::none;
    if (!hook.after_interrupt) { // no run follows a clean-up
        await_rest();
    }
    return execution;
}

void HookSpawner::await_rest() {
    const Clock::time_point start = Clock::now();
    while (has_servers_ && !never_rests_ && !interrupted() && activity_below(spawner_.process()).active) {
        never_rests_ = seconds_between(start, Clock::now()) > longest_server_start_seconds;
        usleep(2000);
    }
}

// The task clock also runs in the kernel, and in children that nobody waits for. /proc is for where it is refused.
double HookSpawner::cpu_seconds() const {
    return clock_ && clock_->error() == 0 ? static_cast<double>(clock_->read().front().value) / 1e9
                                          : activity_below(spawner_.process()).cpu_seconds();
}

void HookSpawner::announce_run() {
    end_period();
    if (has_servers_) {
        cpu_at_start_ = cpu_seconds();
        period_start_ = Clock::now();
    }
}

void HookSpawner::end_period() {
    if (period_start_) {
        periods_.push_back(
            {seconds_between(*period_start_, Clock::now()), std::max(0.0, cpu_seconds() - cpu_at_start_)});
        period_start_.reset();
    }
}

std::optional<double> HookSpawner::stop() {
    end_period();
    spawner_.stop();
    const auto excess = [](const Period& period) { return period.cpu_seconds - idle_server_share * period.seconds; };
    const auto is_busy = [&](const Period& period) { return excess(period) > 0; };
    // One stretch of work that is soon over is a late start.
    const auto first = std::find_if(periods_.begin(), periods_.end(), is_busy);
    const auto last = std::find_if_not(first, periods_.end(), is_busy);
    if (last != periods_.end() && 2 * static_cast<std::size_t>(last - first) <= periods_.size()) {
        periods_.erase(first, last);
    }
    const Period total = std::accumulate(periods_.begin(), periods_.end(), Period{}, [](Period sum, Period period) {
        return Period{sum.seconds + period.seconds, sum.cpu_seconds + period.cpu_seconds};
    });
    return excess(total) > idle_server_seconds ? std::optional(total.cpu_seconds / static_cast<double>(periods_.size()))
                                               : std::nullopt;
}

} // namespace pmubench
