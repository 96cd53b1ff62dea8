#include "analysis/history/check.h"
#include "analysis/model/source_traits.h"
#include "analysis/stats/merge.h"
#include "collector/cli/commands/history.h"
#include "collector/cli/options/gate_options.h"
#include "collector/cli/options/input_options.h"
#include "collector/cli/options/result_options.h"

#include <algorithm>
#include <fmt/core.h>

namespace pmubench {
namespace {

struct HistoryCheckSettings {
    HistoryPlace place;
    Labels labels;
    ReadOptions read;
    ViewSettings view;
    GateOptions gate;
    OutputSettings output;
};

// One result for each class of machine, as the history would store it.
std::vector<Result> read_candidates(const std::vector<std::string>& files, const HistoryCheckSettings& settings) {
    std::vector<Result> parts;
    for (const std::string& file : files) {
        for (Result& part : read_results(file, settings.read)) {
            require_same_night(part, parts, file);
            parts.push_back(std::move(part));
        }
    }
    Result merged = merge(std::move(parts));
    add_labels(merged, settings.labels);
    if (!settings.place.machine.empty() && source_traits(merged.context).rows_state_identity) {
        merged.context.machine.clear();
    }
    std::vector<Note> unused;
    std::vector<Result> candidates = identify_result(std::move(merged), {.machine = settings.place.machine}, unused);
    if (candidates.empty()) {
        throw Error(fmt::format("{}: holds no benchmarks", files.front()));
    }
    std::transform(candidates.begin(), candidates.end(), candidates.begin(), as_stored);
    return candidates;
}

Comparison judge_by_history(const HistoryCheckSettings& settings, const std::vector<std::string>& files) {
    std::vector<Result> candidates = files.empty() ? std::vector<Result>{} : read_candidates(files, settings);
    HistoryStore store = settings.place.open(HistoryStore::Access::read);
    const std::vector<std::string> machines = settings.place.machines(store);
    const HistoryView view{settings.view.definitions, settings.view.includes};
    HistoryCheck check(settings.gate, view, (files.empty() ? machines.size() : candidates.size()) > 1);
    if (files.empty()) {
        for (const std::string& machine : machines) {
            check.judge_newest(store.timeline(machine));
        }
    }
    for (Result& candidate : candidates) {
        settle_unknown_machine(candidate, machines);
        const StoredTimeline& timeline = store.timeline(candidate.context.machine);
        // The newest night must not pass for a second one that confirms it.
        if (store.is_newest(candidate)) {
            check.judge_newest(timeline);
        } else {
            check.judge_candidate(timeline, std::move(candidate));
        }
    }
    return std::move(check).finish();
}

} // namespace

Command history_check_command() {
    const auto settings = std::make_shared<HistoryCheckSettings>();
    Command command{.name = "check",
                    .summary = "Judge each machine's newest result, or a file, by the noise from night to night",
                    .usage = {"--db FILE [OPTIONS]", "--db FILE [OPTIONS] FILE..."},
                    .examples = {"pmubench history check --db lab.db --export tonight.html",
                                 "pmubench history check --db lab.db pull-request.json --format markdown"},
                    .options = {settings->place.database_option(), settings->place.machine_option()}};
    append(command.options, gate_options(settings->gate));
    command.options.push_back(config_option(settings->gate, settings->view.definitions));
    append(command.options, read_options(settings->read));
    command.options.push_back(label_option(settings->labels));
    append(command.options, settings->view.options());
    append(command.options, settings->output.options());
    command.run = [settings](const Invocation& invocation) {
        std::vector<std::string> inputs = invocation.files();
        inputs.push_back(settings->place.path);
        settings->output.check(inputs);
        settings->gate.selection = settings->view.selection;
        // The history is closed before the report is written, or a slow reader would hold up the writers.
        const Comparison comparison = judge_by_history(*settings, invocation.files());
        return deliver(comparison, settings->gate, settings->output, invocation.console);
    };
    return command;
}

} // namespace pmubench
