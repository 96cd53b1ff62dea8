#include "collector/engine/run/run.h"

#include "analysis/derive/derive.h"
#include "analysis/io/result_file.h"
#include "analysis/model/selection.h"
#include "analysis/stats/summary.h"
#include "analysis/verdict/context_notes.h"
#include "analysis/verdict/policy.h"
#include "collector/engine/slurm/slurm_run.h"
#include "collector/engine/slurm/task_request.h"

#include <algorithm>

namespace pmubench {
namespace {

void check_metric_names(const Request& request, Result outline) {
    derive(outline, request.options.events.definitions);
    for (const std::string& wanted : request.gate.selection) {
        require_metric("--select", wanted, metric_names(outline));
    }
    const bool is_apart = request.baseline && !request.remeasure;
    GatePolicy(request.gate, {&outline, is_apart ? request.baseline.get() : &outline}).check_names();
}

// Mistakes are found before the time is spent, and before an earlier run's progress is discarded.
void check_before_measuring(const PlannedRequest& request, const JobRunner& runner) {
    if (request.baseline && !request.remeasure) {
        require_same_method(request.baseline->context, runner.blank().context);
    }
    if (!request.suite.has_harness()) { // which may add metrics of its own
        check_metric_names(request, runner.outline());
    }
    if (!request.suite.path.empty() || !request.sources.empty()) {
        return;
    }
    const std::vector<SuiteSide>& sides = request.plan.jobs.front().sides;
    // A build or a set-up may make any side's program.
    if (std::ranges::all_of(sides,
                            [](const SuiteSide& side) { return side.build.empty() && side.workload.setup.empty(); })) {
        for (const SuiteSide& side : sides) {
            check_startable(side.workload);
        }
    }
}

bool asks_for_counters(const PlannedRequest& request) {
    const MeasureOptions& options = request.options;
    const auto has_services = [](const SuiteBenchmark& each) { return !each.sides.front().workload.services.empty(); };
    return !options.events.metrics.empty() || options.events.topdown.level > 0 || options.regions ||
           options.interval > 0 || std::ranges::any_of(request.suite.benchmarks, has_services) ||
           !std::ranges::all_of(request.gate.gates, is_always_measured);
}

// The rest is still measured, but nobody should wait for that to learn what will be missing.
void warn_of_uncounted(const PlannedRequest& request, const Result& blank) {
    for (const Note& note : blank.notes) {
        const bool is_refusal = note.code == NoteCode("perf-refused") && asks_for_counters(request);
        const bool is_missing = note.code == event_unavailable_code || note.code == NoteCode("gate-uncounted");
        if (request.listener.warn && (is_refusal || is_missing)) {
            request.listener.warn(note);
        }
    }
}

Measured save_measured(const PlannedRequest& request, Checkpoint& checkpoint, const Result& blank, bool complete) {
    Measured measured{checkpoint.take_result(blank, complete)};
    request.listener.progress({});
    const bool is_empty = measured.result.series.empty();
    if (is_empty && complete && request.part.shard.count == 1 && !request.part.includes.empty()) {
        checkpoint.journal().remove(); // no case of a harness was included
        throw nothing_included_error(request.part.includes);
    }
    try {
        // An interrupt before the first run has ended is no reason to replace an earlier result with nothing.
        if (!request.output.empty() && !(interrupted() && is_empty)) {
            save_result(request.output, measured.result);
            if (request.keep && complete) {
                KeptStore(request.output).remove_unused(measured.result.context);
            }
        }
        if (complete) {
            checkpoint.journal().remove();
        }
    } catch (const Error& error) {
        measured.unsaved = error.what();
    }
    return measured;
}

Measured run_here(const PlannedRequest& request, Checkpoint& checkpoint) {
    JobRunner runner(request);
    check_before_measuring(request, runner);
    checkpoint.open();
    warn_of_uncounted(request, runner.blank());
    runner.run([](const SuiteJob&) { return true; }, checkpoint.journal(),
               request.part.shard.count > 1 ? runner.blank().context.host : "");
    return save_measured(request, checkpoint, runner.blank(), !interrupted());
}

Measured run_on_slurm(const PlannedRequest& request, Checkpoint& checkpoint) {
    SlurmRun run(request, checkpoint);
    const bool complete = run.measure();
    Measured measured = save_measured(request, checkpoint, {}, complete);
    if (measured.unsaved.empty() && (complete || !request.saves_progress())) {
        run.remove_folder();
    }
    return measured;
}

} // namespace

Measured run_request(const Request& request, const Listener& listener) {
    const PlannedRequest planned(request, listener);
    Checkpoint checkpoint(planned);
    if (std::optional<Result> earlier = checkpoint.finished_earlier()) {
        return {std::move(*earlier)};
    }
    return request.slurm ? run_on_slurm(planned, checkpoint) : run_here(planned, checkpoint);
}

bool run_as_slurm_task(const Request& request) {
    const std::optional<SlurmTask> task = request.slurm ? SlurmTask::take_from_environment() : std::nullopt;
    if (task) {
        const PlannedRequest planned(
            task->layout.with_its_revisions(with_task_request(task->layout.folder(), request)));
        JobRunner runner(planned);
        check_before_measuring(planned, runner);
        task->measure(planned, runner);
    }
    return task.has_value();
}

} // namespace pmubench
