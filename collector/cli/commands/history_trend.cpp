#include "analysis/history/trend_builder.h"
#include "collector/cli/commands/history.h"
#include "collector/cli/options/gate_options.h"
#include "collector/cli/options/input_options.h"

namespace pmubench {
namespace {

struct HistoryTrendSettings {
    HistoryPlace place;
    TrendRange range;
    ViewSettings view;
    GateOptions gate;
    OutputSettings output;
};

Trend find_trend(const HistoryTrendSettings& settings) {
    HistoryStore store = settings.place.open(HistoryStore::Access::read);
    const std::vector<std::string> machines = settings.place.machines(store);
    const HistoryView view{settings.view.definitions, settings.view.includes};
    TrendBuilder builder(settings.gate, view, settings.range, machines.size() > 1);
    for (const std::string& machine : machines) {
        builder.add(store.timeline(machine));
    }
    return std::move(builder).finish();
}

} // namespace

Command history_trend_command() {
    const auto settings = std::make_shared<HistoryTrendSettings>();
    TrendRange& range = settings->range;
    Command command{.name = "trend",
                    .summary = "Find changes of level, and the pair of commits around each",
                    .usage = {"--db FILE [OPTIONS]"},
                    .examples = {"pmubench history trend --db lab.db --last 90 --select cpu-time",
                                 "pmubench history trend --db lab.db --since 2026-01-01 --export trend.html"},
                    .options = {settings->place.database_option(),
                                settings->place.machine_option(),
                                time_option("--since", "Only results from this time on", range.since),
                                {"--last", "N", "Only each machine's newest N results",
                                 [&range](const std::string& count) { range.last = parse_count(count, 1); }},
                                config_option(settings->gate, settings->view.definitions)}};
    append(command.options, options_named(gate_options(settings->gate), {"--threshold", "--min-change"}));
    append(command.options, settings->view.options());
    append(command.options, settings->output.options());
    command.run = [settings](const Invocation& invocation) {
        refuse_operands(invocation);
        settings->output.check({settings->place.path});
        settings->gate.selection = settings->view.selection;
        const Trend trend = find_trend(*settings);
        settings->output.emit(&trend, invocation.console);
        return ExitCode::passed;
    };
    return command;
}

} // namespace pmubench
