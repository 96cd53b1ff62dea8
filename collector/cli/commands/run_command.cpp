#include "analysis/verdict/compare.h"
#include "collector/cli/commands/suite_execution.h"
#include "collector/cli/options/run_settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

namespace pmubench {
namespace {

std::vector<std::string> command_to_run(const Invocation& invocation) {
    if (!invocation.command.empty() && !invocation.operands.empty()) {
        throw Error(fmt::format("'{}' is not an option; the whole command goes after '--'", invocation.operands[0]));
    }
    if (invocation.command.empty() && invocation.operands.empty()) {
        throw Error("run needs a command: pmubench run [OPTIONS] -- COMMAND [ARG...]");
    }
    // In `run sort -o sorted data`, the option is more likely the command's than ours.
    if (!std::equal(invocation.operands.rbegin(), invocation.operands.rend(), invocation.arguments.rbegin())) {
        throw Error(fmt::format("the options after '{}' could be its own or pmubench's; write pmubench run [OPTIONS] "
                                "-- COMMAND [ARG...]",
                                invocation.operands.front()));
    }
    return invocation.command.empty() ? invocation.operands : invocation.command;
}

void measure_each(SidesToMeasure& sides) {
    for (Workload& workload : sides.workloads) {
        measure(sides.collector, std::move(workload), sides.result, sides.progress);
    }
}

ExitCode report_run(const RunSettings& settings, Result& result, const std::optional<Result>& baseline,
                    Console& console) {
    const bool failed = measuring_failed(result);
    settings.view.apply(result);
    if (!baseline || interrupted()) {
        const Summary summary = summarize(result, settings.view.selection);
        settings.output.emit(&summary, console);
        return interrupted() ? ExitCode::interrupted : failed ? ExitCode::failed : ExitCode::passed;
    }
    return deliver(compare(*baseline, result, settings.gate), settings.gate, settings.output, console);
}

ExitCode run_and_report(RunSettings& settings, const Invocation& invocation) {
    const Suite suite = settings.suite.path.empty()
                            ? settings.suite.suite_of({settings.measuring.workload_for(command_to_run(invocation))})
                            : settings.suite.read(invocation, settings.measuring, settings.gate, settings.view, false);
    settings.measuring.check();
    settings.output.check({settings.measuring.output, settings.baseline});
    settings.gate.selection = settings.view.selection;
    settings.measuring.measure.mentioned = mentioned_metrics(settings.gate);
    settings.gate.filtered = !settings.view.includes.empty();
    std::optional<Result> baseline;
    if (!settings.baseline.empty()) {
        settings.view.apply(baseline.emplace(read_result(settings.baseline, settings.reading)));
    }
    ProgressBar bar(invocation.console, settings.output.report.quiet || settings.measuring.measure.show_output);
    const auto report = [&](Result& result) { return report_run(settings, result, baseline, invocation.console); };
    return execute_suite(suite,
                         {settings.suite, settings.measuring, settings.gate, settings.view, bar, measure_each, report,
                          baseline ? &*baseline : nullptr},
                         invocation);
}

} // namespace

Options RunSettings::options() {
    Options all = measuring.options();
    all.push_back(text_option("--baseline", "FILE", "Compare with this saved result straight away", baseline));
    append(all, options_named(read_options(reading), {"--input-format"}));
    append(all, gate_options(gate));
    all.push_back(config_option(gate, view.definitions));
    append(all, view.options());
    append(all, output.options());
    suite.add_options(all);
    return all;
}

Command run_command() {
    const auto settings = std::make_shared<RunSettings>();
    return {.name = "run",
            .summary = "Measure a command or a suite",
            .usage = {"[OPTIONS] -- COMMAND [ARG...]", "[OPTIONS] --suite FILE"},
            .examples = {"pmubench run -- gzip -1 -c big.txt",
                         "pmubench run -r 30 -M cache -o base.json -- ./app input",
                         "pmubench run --baseline base.json --gate instructions -- ./app input",
                         "pmubench run --suite suite.toml -o tonight.json"},
            .options = settings->options(),
            .run = [settings](const Invocation& invocation) { return run_and_report(*settings, invocation); }};
}

} // namespace pmubench
