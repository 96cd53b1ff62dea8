// The verbs of `history` that act on stored results: list, export and pin.
#include "analysis/base/text.h"
#include "analysis/io/result_file.h"
#include "analysis/model/functions.h"
#include "analysis/model/selection.h"
#include "analysis/report/document/numbers.h"
#include "collector/cli/commands/history.h"
#include "collector/cli/options/report_options.h"
#include "collector/cli/options/result_options.h"

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fmt/core.h>
#include <ostream>
#include <set>

namespace pmubench {
namespace {

struct HistoryChoiceSettings {
    HistoryPlace place;
    ResultChoice choice;
    std::string output_path, reason;
    std::vector<std::string> includes;
    bool clear = false;

    Options options() {
        return {place.database_option(), place.machine_option(),
                text_option("--commit", "COMMIT", "The newest result of this commit", choice.commit),
                time_option("--time", "The result of this time", choice.time), id_option(choice.id)};
    }

    // For each machine, the newest result that fits the options and the operand, which is a commit.
    std::map<std::string, StoredResult> choose(const HistoryStore& store, const Invocation& invocation) const {
        ResultChoice whole = choice;
        const std::vector<std::string> operands = invocation.files();
        if (operands.size() > (choice.commit.empty() ? 1 : 0)) {
            throw Error(fmt::format("unexpected argument '{}'; name one commit", operands.back()));
        }
        whole.commit = operands.empty() ? choice.commit : operands.front();
        whole.machine = place.machine;
        place.machines(store); // for its errors, which say more than that nothing fits
        std::map<std::string, StoredResult> newest;
        for (const StoredResult& result : choose_results(store.list(), whole)) {
            if (!is_future_time(result.time) || !newest.contains(result.machine)) {
                newest[result.machine] = result;
            }
        }
        return newest;
    }
};

Result chosen_result(const HistoryChoiceSettings& settings, const Invocation& invocation) {
    HistoryStore store = settings.place.open(HistoryStore::Access::read);
    const std::map<std::string, StoredResult> chosen = settings.choose(store, invocation);
    if (chosen.size() > 1) {
        throw Error(fmt::format("{} machines have such a result, such as '{}'; choose with --machine or --id",
                                chosen.size(), chosen.begin()->first));
    }
    const StoredResult& result = chosen.begin()->second;
    if (settings.choice.id) {
        return store.result(result.id);
    }
    const StoredTimeline& timeline = store.timeline(result.machine);
    return timeline.result_with_profiles(timeline.night_of_id(result.night_id));
}

ExitCode export_result(const HistoryChoiceSettings& settings, const Invocation& invocation) {
    const Result result = chosen_result(settings, invocation);
    std::error_code absent;
    if (settings.output_path.empty()) {
        write_result(invocation.console.out, result);
    } else if (std::filesystem::equivalent(settings.output_path, settings.place.path, absent)) {
        throw Error(fmt::format("-o {} would overwrite the history itself", settings.output_path));
    } else {
        save_result(settings.output_path, result);
    }
    return ExitCode::passed;
}

ExitCode pin_results(const HistoryChoiceSettings& settings, const Invocation& invocation) {
    HistoryStore store = settings.place.open(HistoryStore::Access::write);
    Upkeep entry{.kind = settings.clear ? Upkeep::Kind::unpin : Upkeep::Kind::pin, .text = settings.reason};
    std::set<SeriesKey> all_included;
    std::string said;
    for (const auto& [machine, result] : settings.choose(store, invocation)) {
        const StoredTimeline& timeline = store.timeline(machine);
        const std::string title = timeline.nights[timeline.night_of_id(result.night_id)].title();
        if (!settings.clear && is_future_time(result.time)) {
            throw Error(fmt::format("{} is dated in the future, and cannot be pinned", title));
        }
        std::set<SeriesKey> included;
        for (const std::size_t track : timeline.included_tracks(settings.includes, {})) {
            included.insert(program_key(timeline.tracks()[track].key));
        }
        if (!settings.includes.empty() && included.empty()) {
            continue;
        }
        const std::string whose = settings.includes.empty() ? "" : count_of(included.size(), "benchmark") + " on ";
        said +=
            printable(!settings.clear ? fmt::format("Pinned {} (id {}) as the reference for {}'{}'", title, result.id,
                                                    whose, machine)
                      : whose.empty() ? fmt::format("'{}' has no pin now", machine)
                                      : fmt::format("Cleared the pins that --include gave to {}'{}'", whose, machine));
        said += '\n';
        entry.targets.push_back({result.id});
        all_included.merge(included);
    }
    if (entry.targets.empty()) {
        throw nothing_included_error(settings.includes);
    }
    if (!settings.includes.empty()) {
        entry.series.assign(all_included.begin(), all_included.end());
    }
    const std::int64_t id = store.apply(entry, std::time(nullptr));
    store.commit();
    invocation.console.out << said
                           << (settings.includes.empty() && settings.reason.empty() ? "" : how_to_undo(store, id));
    return ExitCode::passed;
}

StoredResults listed_results(const HistoryPlace& place) {
    const HistoryStore store = place.open(HistoryStore::Access::read);
    StoredResults results{store.list(), store.upkeep()};
    if (!place.machine.empty()) {
        require_machine(place.machine, store.machines());
        std::erase_if(results, [&](const StoredResult& result) { return result.machine != place.machine; });
        std::erase_if(results.upkeep, [&](const Upkeep& entry) {
            return !entry.targets.empty() &&
                   std::ranges::count(entry.targets, place.machine, &UpkeepTarget::machine) == 0;
        });
    }
    return results;
}

} // namespace

Command history_list_command() {
    const auto place = std::make_shared<HistoryPlace>();
    const auto output = std::make_shared<OutputSettings>();
    Command command{.name = "list",
                    .summary = "Show what is stored and what upkeep was done, oldest first",
                    .usage = {"--db FILE [OPTIONS]"},
                    .examples = {"pmubench history list --db lab.db"},
                    .options = {place->database_option(), place->machine_option()}};
    append(command.options, output->options());
    command.run = [place, output](const Invocation& invocation) {
        refuse_operands(invocation);
        output->check({place->path});
        const StoredResults results = listed_results(*place);
        output->emit(&results, invocation.console);
        return ExitCode::passed;
    };
    return command;
}

Command history_export_command() {
    const auto settings = std::make_shared<HistoryChoiceSettings>();
    Command command{.name = "export",
                    .summary = "Give a stored result back whole; by default the newest",
                    .usage = {"--db FILE [OPTIONS] [COMMIT]"},
                    .examples = {"pmubench history export --db lab.db --commit 4f2a91c -o base.json"},
                    .options = settings->options(),
                    .run = [settings](const Invocation& invocation) { return export_result(*settings, invocation); }};
    command.options.push_back(output_option("Save it here, and not to standard output", settings->output_path));
    return command;
}

Command history_pin_command() {
    const auto settings = std::make_shared<HistoryChoiceSettings>();
    Command command{.name = "pin",
                    .summary = "Accept a result as the reference; by default each machine's newest",
                    .usage = {"--db FILE [OPTIONS] [COMMIT]"},
                    .examples = {"pmubench history pin --db lab.db", "pmubench history pin --db lab.db --commit v2.0",
                                 "pmubench history pin --db lab.db --include '^sort' --reason 'it is stable now'"},
                    .options = settings->options(),
                    .run = [settings](const Invocation& invocation) { return pin_results(*settings, invocation); }};
    command.options.push_back(repeated_option("--include", values::pattern,
                                              "Accept only the benchmarks that match; repeatable", settings->includes));
    command.options.push_back(reason_option(settings->reason));
    command.options.push_back(flag("--clear", "Remove the pin", settings->clear));
    return command;
}

} // namespace pmubench
