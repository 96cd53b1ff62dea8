#include "collector/cli/commands/suite_execution.h"

#include "analysis/verdict/context_notes.h"
#include "analysis/verdict/policy.h"
#include "collector/engine/slurm/slurm_run.h"
#include "collector/measure/machine_context.h"

#include <ostream>

namespace pmubench {
namespace {

// The thresholds of files leave the gate for the result, which carries them to every later comparison.
SuiteRequest request_of(const Suite& suite, const MeasuringCommand& command) {
    const SuiteSettings& settings = command.suite;
    SuiteRequest request{.suite = suite,
                         .plan = plan_suite(suite, {settings.parameters, command.view.includes, settings.shard}),
                         .options = command.measuring.measure,
                         .thresholds = std::exchange(command.gate.file_thresholds, {}),
                         .commit = command.measuring.commit.empty() ? git_head(".") : command.measuring.commit,
                         .machine = command.measuring.machine,
                         .simulate = settings.simulate,
                         .settings = settings.measuring_options(),
                         .measure = command.measure,
                         .progress = command.bar.listener()};
    request.options.gates = command.gate.gates;
    request.options.events.definitions = command.view.definitions;
    request.check();
    return request;
}

void check_metric_names(Result outline, const MeasuringCommand& command) {
    const ViewSettings view{.definitions = command.view.definitions, .selection = command.view.selection};
    view.apply(outline);
    view.require_matches(outline);
    GatePolicy(command.gate, {&outline, command.baseline != nullptr ? command.baseline : &outline}).check_names();
}

// Mistakes are found before the time is spent, and before an earlier run's progress is discarded.
void check_before_measuring(const SuiteRequest& request, const JobRunner& runner, const MeasuringCommand& command) {
    if (command.baseline != nullptr) {
        require_same_method(command.baseline->context, runner.blank().context);
    }
    if (!request.suite.has_harness()) { // which may add metrics of its own
        check_metric_names(runner.outline(), command);
    }
    if (!request.suite.path.empty()) {
        return;
    }
    const std::vector<SuiteSide>& sides = request.plan.jobs.front().sides;
    if (sides.front().workload.setup.empty()) { // which may make any side's program
        for (const SuiteSide& side : sides) {
            check_startable(side.workload);
        }
    }
}

ExitCode report_measured(Result& result, const MeasuringCommand& command) {
    // --include has done its work. Applied again, it would hide a harness that failed before naming its cases.
    command.view.includes.clear();
    // When no Slurm task came back, no metric is known, and an error about a name would hide the reason.
    if (result.metrics.empty()) {
        command.view = {};
        command.gate = {.allow_inconclusive = command.gate.allow_inconclusive};
    }
    return command.report(result);
}

ExitCode conclude_suite(Checkpoint& checkpoint, const Result& blank, bool complete, const MeasuringCommand& command) {
    Result result = checkpoint.take_result(blank, complete);
    command.bar.clear();
    if (result.series.empty() && complete && command.suite.shard.count == 1) { // no case of a harness was included
        checkpoint.journal().remove();
        command.view.require_matches(result);
    }
    const ExitCode code = command.measuring.save_and_report(result, [&] { return report_measured(result, command); });
    if (complete) {
        checkpoint.journal().remove();
    }
    return code;
}

ExitCode execute_here(const SuiteRequest& request, Checkpoint& checkpoint, const MeasuringCommand& command) {
    JobRunner runner(request);
    check_before_measuring(request, runner, command);
    checkpoint.open();
    std::vector<const SuiteJob*> jobs;
    jobs.reserve(request.plan.jobs.size());
    for (const SuiteJob& job : request.plan.jobs) {
        jobs.push_back(&job);
    }
    runner.run(jobs, checkpoint.journal(), command.suite.shard.count > 1 ? runner.blank().context.host : "");
    return conclude_suite(checkpoint, runner.blank(), !interrupted(), command);
}

ExitCode execute_on_slurm(const SuiteRequest& request, Checkpoint& checkpoint, const MeasuringCommand& command,
                          const Invocation& invocation) {
    SlurmRun run(request, checkpoint, command.suite.slurm_options, invocation.arguments);
    const bool complete = run.measure();
    const ExitCode code = conclude_suite(checkpoint, {}, complete, command);
    if (complete || !checkpoint.is_saved()) {
        run.remove_folder();
    }
    return code;
}

ExitCode execute_slurm_task(const SlurmTask& task, const SuiteRequest& request, const MeasuringCommand& command) {
    JobRunner runner(request);
    check_before_measuring(request, runner, command);
    task.measure(request, runner);
    return interrupted() ? ExitCode::interrupted : ExitCode::passed;
}

} // namespace

ExitCode execute_suite(const Suite& suite, const MeasuringCommand& command, const Invocation& invocation) {
    const SuiteSettings& settings = command.suite;
    settings.check();
    const SuiteRequest request = request_of(suite, command);
    Checkpoint checkpoint(request, command.measuring.output, settings.resume);
    if (settings.dry_run) {
        invocation.console.out << describe_plan(request.plan);
        return ExitCode::passed;
    }
    if (const std::optional<SlurmTask> task = settings.slurm ? SlurmTask::take_from_environment() : std::nullopt) {
        return execute_slurm_task(*task, request, command);
    }
    if (std::optional<Result> earlier = checkpoint.finished_earlier()) {
        return report_measured(*earlier, command);
    }
    return settings.slurm ? execute_on_slurm(request, checkpoint, command, invocation)
                          : execute_here(request, checkpoint, command);
}

} // namespace pmubench
