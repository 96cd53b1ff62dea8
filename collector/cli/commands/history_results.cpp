// The verbs of `history` that act on stored results: list, export and pin.
#include "analysis/base/text.h"
#include "analysis/io/result_file.h"
#include "collector/cli/commands/history.h"
#include "collector/cli/options/report_options.h"
#include "collector/cli/options/result_options.h"

#include <ctime>
#include <filesystem>
#include <fmt/core.h>
#include <ostream>

namespace pmubench {
namespace {

struct HistoryChoiceSettings {
    HistoryPlace place;
    ResultChoice choice;
    std::string output_path;
    bool clear = false;

    Options options() {
        return {place.database_option(),
                place.machine_option(),
                text_option("--commit", "COMMIT", "The newest result of this commit", choice.commit),
                time_option("--time", "The result of this time", choice.time),
                {"--id", "N", "The result with this id in the list",
                 [this](const std::string& id) { choice.id = static_cast<std::int64_t>(parse_count(id, 1)); }}};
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
        return parse_result(store.document(result.id), store.path());
    }
    const StoredTimeline& timeline = store.timeline(result.machine);
    return timeline.result(timeline.night_of_id(result.night_id));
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
    std::string said;
    Upkeep entry{.kind = settings.clear ? Upkeep::Kind::unpin : Upkeep::Kind::pin};
    for (const auto& [machine, result] : settings.choose(store, invocation)) {
        StoredTimeline& timeline = store.timeline(machine);
        const std::size_t night = timeline.night_of_id(result.night_id);
        if (!settings.clear && is_future_time(result.time)) {
            throw Error(fmt::format("{} is dated in the future, and cannot be pinned", timeline.nights[night].title()));
        }
        entry.targets.push_back({result.id});
        said += printable(settings.clear ? fmt::format("'{}' has no pin now", machine)
                                         : fmt::format("Pinned {} (id {}) as the reference for '{}'",
                                                       timeline.nights[night].title(), result.id, machine));
        said += '\n';
    }
    store.apply(entry, std::time(nullptr));
    store.commit();
    invocation.console.out << said;
    return ExitCode::passed;
}

std::vector<StoredResult> listed_results(const HistoryPlace& place) {
    const HistoryStore store = place.open(HistoryStore::Access::read);
    std::vector<StoredResult> results = store.list();
    if (!place.machine.empty()) {
        require_machine(place.machine, store.machines());
        std::erase_if(results, [&](const StoredResult& result) { return result.machine != place.machine; });
    }
    return results;
}

} // namespace

Command history_list_command() {
    const auto place = std::make_shared<HistoryPlace>();
    const auto output = std::make_shared<OutputSettings>();
    Command command{.name = "list",
                    .summary = "Show what is stored, oldest first",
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
                    .examples = {"pmubench history pin --db lab.db", "pmubench history pin --db lab.db --commit v2.0"},
                    .options = settings->options(),
                    .run = [settings](const Invocation& invocation) { return pin_results(*settings, invocation); }};
    command.options.push_back(flag("--clear", "Remove the pin", settings->clear));
    return command;
}

} // namespace pmubench
