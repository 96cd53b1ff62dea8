#include "analysis/report/document/numbers.h"
#include "analysis/verdict/compare.h"
#include "collector/cli/commands/suite_execution.h"
#include "collector/cli/options/ab_workloads.h"
#include "collector/cli/options/gate_options.h"
#include "collector/cli/options/input_options.h"
#include "collector/measure/interleave.h"

#include <algorithm>
#include <fmt/core.h>
#include <ostream>
#include <random>

namespace pmubench {
namespace {

constexpr auto bisect_skip = static_cast<ExitCode>(125);
constexpr unsigned seeds_to_draw_from = 1'000'000'000; // --seed takes no larger one

struct AbSettings {
    AbCommands commands;
    MeasureSettings measuring;
    GateOptions gate;
    ViewSettings view;
    OutputSettings output;
    SuiteSettings suite;
    std::optional<std::uint64_t> seed;
    bool bisect = false;
};

std::string rough_duration(double seconds) {
    seconds = std::max(seconds, 0.1);
    return seconds < 100 ? fmt::format("{:.{}f} s", seconds, seconds < 10 ? 1 : 0)
                         : fmt::format("{:.0f} min", seconds / 60);
}

std::string forecast_line(const Forecast& forecast) {
    const auto duration = [&](std::size_t rounds) {
        return rough_duration(forecast.seconds_per_round * static_cast<double>(rounds));
    };
    if (forecast.least_rounds == forecast.most_rounds) {
        return fmt::format("Expect {} of each command, in about {}.\n", count_of(forecast.most_rounds, "run"),
                           duration(forecast.most_rounds));
    }
    return fmt::format("Expect {} to {} runs of each command, in about {} to {}.\n", forecast.least_rounds,
                       forecast.most_rounds, duration(forecast.least_rounds), duration(forecast.most_rounds));
}

Suite suite_to_compare(AbSettings& settings, const Invocation& invocation) {
    const AbCommands& commands = settings.commands;
    if (!settings.suite.path.empty()) {
        if (!commands.wraps.empty() || !commands.names.empty() || !commands.startup.empty() || commands.shell) {
            throw Error("--wrap, --startup, --variant and --shell do not go with --suite; use [[variant]] tables");
        }
        return settings.suite.read(invocation, settings.measuring, settings.gate, settings.view, true);
    }
    Result described;
    Suite suite = settings.suite.suite_of(commands.workloads(invocation, settings.measuring, described));
    suite.by_shell = commands.shell;
    suite.design = described.design;
    suite.notes = described.notes;
    return suite;
}

// Each look must allow for the benchmarks still to come.
std::size_t comparisons_expected(const GateOptions& gate, const SidesToMeasure& sides) {
    if (sides.benchmark_count == 1) {
        return 1;
    }
    const Result outline = sides.collector.outline(sides.result, sides.workloads.front());
    const auto by_default = std::ranges::count_if(outline.series.back().columns, [&](const Column& column) {
        return outline.info(column.metric).gated && outline.info(column.metric).unit != units::state;
    });
    const std::size_t gated = gate.gates.empty() ? static_cast<std::size_t>(by_default) : gate.gates.size();
    return std::max<std::size_t>(sides.benchmark_count * (sides.result.design.variants.size() - 1) * gated, 1);
}

void measure_ab(const AbSettings& settings, SidesToMeasure& sides, ProgressBar& bar, Console& console) {
    Interleaving plan{.gate = settings.gate,
                      .definitions = settings.view.definitions,
                      .seed = settings.seed.value_or(0),
                      .comparisons = comparisons_expected(settings.gate, sides),
                      .progress = sides.progress};
    if (!settings.output.report.quiet && sides.benchmark_count == 1) {
        plan.forecast = [&](const Forecast& forecast) {
            bar.clear();
            console.err << forecast_line(forecast) << std::flush;
        };
    }
    measure_interleaved(sides.collector, std::move(sides.workloads), plan, sides.result);
}

ExitCode report_ab(const AbSettings& settings, Result& result, Console& console) {
    if (result.series.empty() && interrupted()) {
        return ExitCode::interrupted;
    }
    settings.view.apply(result);
    const ExitCode code = deliver(compare_variants(result, settings.gate), settings.gate, settings.output, console);
    return interrupted() ? ExitCode::interrupted : code;
}

ExitCode run_ab(AbSettings& settings, const Invocation& invocation) {
    Suite suite = suite_to_compare(settings, invocation);
    settings.measuring.check();
    settings.output.check({settings.measuring.output});
    settings.gate.selection = settings.view.selection;
    settings.measuring.measure.mentioned = mentioned_metrics(settings.gate);
    if (settings.gate.max_overhead) {
        suite.design.kind = Design::Kind::overhead;
    }
    EventRequest& events = settings.measuring.measure.events;
    if (suite.design.kind == Design::Kind::overhead && settings.output.report.details && !settings.suite.simulate &&
        events.events.empty() && events.metrics.empty()) {
        events.metrics = {"default", "overhead"};
    }
    settings.seed = settings.seed ? *settings.seed : std::random_device()() % seeds_to_draw_from;
    Console& console = invocation.console;
    ProgressBar bar(console, settings.output.report.quiet || settings.measuring.measure.show_output);
    return execute_suite(suite,
                         {settings.suite, settings.measuring, settings.gate, settings.view, bar,
                          [&](SidesToMeasure& sides) { measure_ab(settings, sides, bar, console); },
                          [&](Result& result) { return report_ab(settings, result, console); }},
                         invocation);
}

// git takes every code from 1 to 127 but 125 for "bad", also that of a commit which could not be measured.
ExitCode code_for_bisect(ExitCode code) {
    const bool untested = code == ExitCode::usage || code == ExitCode::failed || code == ExitCode::inconclusive;
    return interrupted() ? ExitCode::interrupted : untested ? bisect_skip : code;
}

} // namespace

Command ab_command() {
    const auto settings = std::make_shared<AbSettings>();
    settings->measuring.measure.schedule = Schedule::passes;
    Command command{.name = "ab", .summary = "Compare commands in interleaved runs, until the verdict is clear"};
    command.usage = {"[OPTIONS] 'BASELINE' 'CANDIDATE'...", "[OPTIONS] --wrap 'PREFIX'... -- COMMAND [ARG...]",
                     "[OPTIONS] --suite FILE"};
    command.examples = {"pmubench ab './old input' './new input'",
                        "pmubench ab --wrap 'valgrind -q' --max-overhead 20x -- ./app input"};
    command.options = settings->commands.options();
    append(command.options,
           {max_overhead_option(settings->gate),
            {"--seed", "N", "Seed of the order of the runs (default: random, and saved)",
             [settings = settings.get()](const std::string& value) { settings->seed = parse_count(value, 0); }},
            flag("--bisect", "Exit as `git bisect run` expects: 0 good, 1 bad, 125 cannot tell", settings->bisect)});
    append(command.options, settings->measuring.options());
    append(command.options, gate_options(settings->gate));
    command.options.push_back(config_option(settings->gate, settings->view.definitions));
    append(command.options, settings->view.options());
    append(command.options, settings->output.options());
    settings->suite.add_options(command.options);
    command.run = [settings](const Invocation& invocation) {
        const ExitCode code = run_ab(*settings, invocation);
        return settings->bisect ? code_for_bisect(code) : code;
    };
    command.code_of_error = [](const std::vector<std::string>& options, ExitCode code) {
        return std::ranges::count(options, "--bisect") > 0 ? code_for_bisect(code) : code;
    };
    return command;
}

} // namespace pmubench
