#include "collector/engine/conflicts.h"

#include "analysis/base/error.h"

#include <fmt/core.h>

namespace pmubench {
namespace {

void refuse_with_simulation(const MeasureOptions& options) {
    if (!options.events.events.empty() || !options.events.metrics.empty()) {
        throw Error("--simulate takes the place of real counters, so it does not go with --events or --metrics");
    }
    if (options.events.topdown.level > 0) {
        throw Error("--simulate has no pipeline, so it does not go with --topdown");
    }
    if (options.regions) {
        throw Error("--simulate counts whole processes, so it does not go with --regions");
    }
    if (!options.profile.events.empty() || options.profile.runs ||
        options.profile.frequency != ProfileOptions().frequency) {
        throw Error("--simulate takes no samples, so it does not go with --profile-events, --profile-runs or "
                    "--profile-frequency");
    }
}

void refuse_with_outside_parts(const Request& request) {
    const OutsideOptions& outside = request.options.outside;
    const bool for_all =
        outside.system_wide || outside.per_cpu || !outside.processes.empty() || !outside.cgroups.empty();
    for (const SuiteBenchmark& benchmark : request.suite.benchmarks) {
        const bool has_services = !benchmark.sides.front().workload.services.empty();
        if ((for_all || has_services) && benchmark.harness.has_cases()) {
            throw Error(fmt::format("the harness {} chooses how often each case repeats, so the totals of a service, a "
                                    "process or the machine would say nothing; fix that number, and use --harness none",
                                    benchmark.harness.name));
        }
        if (request.simulate && (for_all || has_services)) {
            throw Error("--simulate runs the command alone under Valgrind, so it does not go with a service, --pid, "
                        "--cgroup or -a");
        }
    }
    if (request.slurm && !outside.processes.empty()) {
        throw Error("--pid names a process of this machine, so it does not go with --slurm; use --service");
    }
}

void refuse_with_inside_parts(const Request& request) {
    const MeasureOptions& options = request.options;
    if ((request.simulate || request.suite.has_harness()) && (options.per_thread || options.interval > 0)) {
        throw Error(fmt::format("{} does not go with {}", options.per_thread ? "--per-thread" : "--interval",
                                request.simulate
                                    ? "--simulate, under which threads take turns and time is the simulator's"
                                    : "a harness, whose figures are of its cases and not of its process; add "
                                      "`--harness none` to look inside the process"));
    }
}

} // namespace

void refuse_conflicts(const Request& request) {
    if (request.simulate) {
        refuse_with_simulation(request.options);
    }
    refuse_with_outside_parts(request);
    refuse_with_inside_parts(request);
    if (request.options.profile.detail != ProfileDetail::none && request.suite.own_metrics().contains(metrics::size)) {
        throw Error(fmt::format("--profile measures '{}' itself; give the metric that {} extracts another name",
                                metrics::size, request.suite.path));
    }
    if (request.layouts > 1 && request.sources.empty() && request.suite.path.empty()) {
        throw Error("--layouts relinks what pmubench has built, so it needs a revision to build, or a suite");
    }
}

} // namespace pmubench
