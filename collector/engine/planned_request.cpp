#include "collector/engine/planned_request.h"

#include "analysis/base/error.h"
#include "analysis/base/file.h"
#include "collector/harness/simulation.h"
#include "collector/measure/machine_context.h"
#include "collector/profile/code_hash.h"

#include <fmt/core.h>

#include <filesystem>

namespace pmubench {
namespace {

// Those of its builds and its patterns.
MetricTable own_metrics_of(const Suite& suite) {
    MetricTable own;
    for (const SuiteBenchmark& benchmark : suite.benchmarks) {
        if (!benchmark.sides.front().build.empty()) {
            own.emplace(metrics::compile_status, describe_metric(metrics::compile_status));
            own.emplace(metrics::compile_time, describe_metric(metrics::compile_time));
        }
        for (const Extraction& extraction : benchmark.extractions) {
            own.emplace(extraction.metric, extraction.info);
        }
    }
    return own;
}

} // namespace

PlannedRequest::PlannedRequest(Request request, Listener told)
    : Request(std::move(request)), plan(plan_suite(suite, part)), listener(std::move(told)) {
    if (commit.empty()) {
        commit = git_head(".");
    }
    const bool profiles = options.profile.detail != ProfileDetail::none;
    if (simulate && (!options.events.events.empty() || !options.events.metrics.empty())) {
        throw Error("--simulate takes the place of real counters, so it does not go with --events or --metrics");
    }
    if (simulate && options.regions) {
        throw Error("--simulate counts whole processes, so it does not go with --regions");
    }
    if (simulate && profiles) {
        throw Error("--simulate does not go with --profile, which would sample Valgrind and not the program");
    }
    if (profiles && own_metrics_of(suite).contains(metrics::size)) {
        throw Error(fmt::format("--profile measures '{}' itself; give the metric that {} extracts another name",
                                metrics::size, suite.path));
    }
    if (resume && !saves_progress()) {
        throw Error("--resume needs a suite, a sweep or a harness, and --output, beside which progress is saved");
    }
}

// One plain command has no progress worth saving, and a device has no place beside it.
bool PlannedRequest::saves_progress() const {
    const bool has_parts = !suite.path.empty() || plan.jobs.size() > 1 || suite.has_harness();
    return has_parts && !output.empty() && !output.starts_with("/dev/std") && !std::filesystem::is_other(output);
}

MeasureOptions PlannedRequest::collector_options() const {
    constexpr std::size_t simulated_runs = 2; // the second shows whether the counts repeat
    MeasureOptions all = options;
    all.gates = gate.gates;
    all.events.open_ended = suite.has_harness();
    if (simulate) {
        all.events.none_by_default = true;
        all.events.other_metrics = Simulation::metric_names();
        if (!all.runs && suite.design.kind == Design::Kind::single) {
            all.runs = simulated_runs;
        }
    }
    for (const auto& metric : own_metrics_of(suite)) {
        all.events.other_metrics.push_back(metric.first);
    }
    return all;
}

Result PlannedRequest::blank_result(const Collector& collector) const {
    Result blank = collector.empty_result();
    blank.design = suite.design;
    blank.thresholds = thresholds;
    if (simulate) {
        Simulation::describe(blank, !suite.has_harness());
    }
    blank.context.commit = commit;
    if (!machine.empty()) {
        blank.context.machine = machine;
    }
    for (const auto& metric : own_metrics_of(suite)) {
        blank.metrics[metric.first] = metric.second;
    }
    return blank;
}

std::string PlannedRequest::fingerprint() const {
    std::string text = (suite.path.empty() ? "" : read_file(suite.path)) + describe_plan(plan) + settings;
    for (const Definition& definition : options.events.definitions) { // those of --config too
        text += definition.name + '=' + definition.info.formula + '\n';
    }
    return code_hash(text + commit);
}

} // namespace pmubench
