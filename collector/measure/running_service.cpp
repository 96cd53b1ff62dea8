#include "collector/measure/running_service.h"

#include "collector/spawn/run_process.h"
#include "collector/system/listening.h"
#include "collector/system/shell_words.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace pmubench {
namespace {

// Without `ready`, one that listens nowhere is taken to be ready after this long.
constexpr double seconds_to_start_listening = 1;
constexpr double seconds_to_start_resting = 2;
constexpr double seconds_to_report_an_end = 10;

} // namespace

Process RunningService::beside_workload(std::vector<std::string> command) const {
    Process process = workload_.beside(std::move(command));
    process.environment["PMUBENCH_VARIANT"] = value_of(workload_.key.labels, labels::variant);
    process.timeout.reset();
    return process;
}

bool RunningService::is_answered_for() const {
    Process probe = beside_workload(shell_command(service_.ready));
    probe.timeout = seconds_to_start_listening;
    return !service_.ready.empty() && run_process(probe).ending.succeeded();
}

std::set<std::string> RunningService::addresses() const {
    return addresses_below(keeper());
}

Attempt RunningService::start(Observer* observer) {
    Launch launch{.process = beside_workload(service_.command),
                  .no_aslr = options_.no_aslr,
                  .keep_orphans = true,
                  .is_service = true};
    launch.process.show_output = options_.show_output;
    ended_ = spawner_.begin(std::move(launch), observer);
    if (Attempt setback = await_readiness(observer)) {
        return setback;
    }
    activity_ = await_rest_within(keeper(), seconds_to_start_resting);
    rests_ = !activity_.active;
    return death("");
}

Attempt RunningService::await_readiness(Observer* observer) {
    const Clock::time_point start = Clock::now();
    Process probe = beside_workload(shell_command(service_.ready));
    for (useconds_t pause = 2000;; pause = std::min<useconds_t>(pause + pause / 2, 100'000)) {
        usleep(pause);
        if (observer != nullptr) {
            observer->drain();
        }
        activity_ = activity_below(keeper());
        const double waited = seconds_between(start, Clock::now());
        ended_ = ended_ ? ended_ : spawner_.await_end(0);
        if (Attempt setback = ended_ || interrupted() ? death(" before it was ready") : std::nullopt) {
            return setback;
        }
        if (service_.ready.empty()) {
            const bool has_had_time = waited > (activity_.active ? 5 : 1) * seconds_to_start_listening;
            if (has_had_time || !addresses().empty()) {
                return std::nullopt;
            }
            continue;
        }
        probe.timeout = std::max(service_.patience - waited, 1.0);
        const ProcessResult answer = run_process(probe);
        if (answer.ending.succeeded()) {
            return std::nullopt;
        }
        if (!interrupted() && seconds_between(start, Clock::now()) > service_.patience) {
            return failure(fmt::format("was not ready within {:g} s, which --timeout changes: `{}` {}",
                                       service_.patience, service_.ready, answer.failure),
                           answer.error_tail);
        }
    }
}

Attempt RunningService::settle() {
    activity_ = rests_ ? await_rest_below(keeper()) : activity_below(keeper());
    is_cut_off_ = is_cut_off_ || (rests_ && activity_.active);
    rests_ = rests_ && !activity_.active;
    return death("");
}

Attempt RunningService::death(const char* when) {
    if (!ended_) {
        ended_ = spawner_.await_end(activity_.alive || interrupted() ? 0 : seconds_to_report_an_end);
    }
    if (interrupted() || (ended_ && ended_->ending.kind == Ending::Kind::interrupted)) {
        return Setback{};
    }
    if (!ended_) {
        return std::nullopt;
    }
    return failure(describe(ended_->ending, beside_workload(service_.command)) +
                   (ended_->ending.kind == Ending::Kind::not_started ? "" : when));
}

Attempt RunningService::failure(const std::string& what, const std::string& more_output) {
    ended_ = ended_ ? ended_ : spawner_.cancel();
    std::string output = ended_ ? ended_->output.error_tail : "";
    output += (output.empty() || more_output.empty() ? "" : "\n") + more_output;
    return Setback{Failure{0, fmt::format("the service {} {}", service_.name, what), std::move(output)}, true};
}

} // namespace pmubench
