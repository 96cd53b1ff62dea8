// The verbs of `history` that change what is stored, and can be undone: remove, restore, rename, annotate and undo.
#include "analysis/base/text.h"
#include "collector/cli/commands/history.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <ostream>
#include <set>

namespace pmubench {
namespace {

struct UpkeepSettings {
    HistoryPlace place;
    ResultChoice choice;
    std::string reason;
};

std::vector<std::string> upkeep_operands(const Invocation& invocation, std::size_t count, const char* example) {
    std::vector<std::string> operands = invocation.files();
    if (operands.size() != count ||
        std::ranges::any_of(operands, [](const auto& text) { return trim(text).empty(); })) {
        throw Error(
            fmt::format("expected {} argument{}, as in: pmubench history {}", count, count == 1 ? "" : "s", example));
    }
    return operands;
}

ExitCode finish_upkeep(HistoryStore& store, const Upkeep& entry, const Invocation& invocation) {
    const std::int64_t id = store.apply(entry, std::time(nullptr));
    std::string said = store.upkeep().back().describe();
    said.front() = static_cast<char>(said.front() - 'a' + 'A');
    store.commit();
    invocation.console.out << printable(said) << '\n' << how_to_undo(store, id);
    return ExitCode::passed;
}

ExitCode remove_or_restore(const UpkeepSettings& settings, Upkeep::Kind kind, const Invocation& invocation) {
    refuse_operands(invocation);
    ResultChoice choice = settings.choice;
    if (!choice.id && !choice.time && choice.commit.empty()) {
        throw Error("name the result with --id, --commit or --time; 'pmubench history list' shows them");
    }
    choice.machine = settings.place.machine;
    HistoryStore store = settings.place.open(HistoryAccess::write);
    const bool restores = kind == Upkeep::Kind::restore;
    std::vector<StoredResult> all = store.list(restores);
    const std::vector<StoredResult> others = store.list(!restores);
    all.insert(all.end(), others.begin(), others.end());
    Upkeep entry{.kind = kind, .text = settings.reason};
    const std::vector<StoredResult> fitting = choose_results(all, choice);
    for (const StoredResult& result : fitting) {
        if (std::ranges::count(others, result.id, &StoredResult::id) == 0) {
            entry.targets.push_back({result.id});
        }
    }
    if (entry.targets.empty()) {
        throw Error(fmt::format("result {} is {}", fitting.back().id, restores ? "not removed" : "removed already"));
    }
    return finish_upkeep(store, entry, invocation);
}

// Those that have a value in some night.
std::vector<std::string> stored_benchmarks(HistoryStore& store) {
    std::set<std::string> names;
    for (const std::string& machine : store.machines()) {
        const Timeline& timeline = store.timeline(machine);
        std::vector<std::size_t> unseen = timeline.all_tracks();
        for (std::size_t night = timeline.nights.size(); night-- > 0 && !unseen.empty();) {
            for (const NightValue& value : timeline.values(night, unseen)) {
                names.insert(timeline.tracks()[value.track].key.benchmark);
            }
            std::erase_if(unseen,
                          [&](std::size_t track) { return names.contains(timeline.tracks()[track].key.benchmark); });
        }
    }
    return {names.begin(), names.end()};
}

ExitCode rename_benchmark(const HistoryPlace& place, const Invocation& invocation) {
    const std::vector<std::string> operands = upkeep_operands(invocation, 2, "rename --db lab.db OLD NEW");
    const Upkeep entry{.kind = Upkeep::Kind::rename, .subject = valid_utf8(operands[0]), .text = operands[1]};
    if (operands[0] == operands[1]) {
        throw Error("the old name and the new are the same");
    }
    HistoryStore store = place.open(HistoryAccess::write);
    const std::vector<std::string> names = stored_benchmarks(store);
    const auto any_renamed = [&](const Upkeep& by) {
        return std::ranges::any_of(names, [&](const std::string& name) { return by.renamed(name) != name; });
    };
    const std::string cases = any_renamed({.subject = entry.subject + '/', .text = entry.text + '/'})
                                  ? printable(fmt::format("'{}/' and '{}/'", entry.subject, entry.text))
                                  : "";
    if (!any_renamed(entry)) {
        throw Error(fmt::format("no benchmark is called '{}'{}", entry.subject,
                                cases.empty() ? suggestion(entry.subject, names) : "; for its cases, give " + cases));
    }
    finish_upkeep(store, entry, invocation);
    invocation.console.out << (cases.empty() ? "" : fmt::format("To rename its cases too, give {}.\n", cases));
    return ExitCode::passed;
}

ExitCode annotate_commit(const UpkeepSettings& settings, const Invocation& invocation) {
    const std::string text = upkeep_operands(invocation, 1, "annotate --db lab.db --commit 4f2a91c 'GCC 14'").front();
    const std::string& given = settings.choice.commit;
    if (given.empty()) {
        throw Error("--commit COMMIT is needed to name what is annotated");
    }
    HistoryStore store = settings.place.open(HistoryAccess::write);
    std::vector<StoredResult> known = store.list();
    for (const auto& culprit : store.commits()) {
        known.push_back({.commit = culprit.first});
    }
    // A whole hash may be that of a night still to come.
    const std::string commit =
        short_commit(given) != given ? given : choose_results(known, {.commit = given}).front().commit;
    return finish_upkeep(store, {.kind = Upkeep::Kind::annotate, .subject = commit, .text = text}, invocation);
}

ExitCode undo_upkeep(const HistoryPlace& place, const Invocation& invocation) {
    std::optional<std::int64_t> id;
    if (!invocation.files().empty()) {
        id = static_cast<std::int64_t>(parse_count(upkeep_operands(invocation, 1, "undo --db lab.db 3").front(), 1));
    }
    HistoryStore store = place.open(HistoryAccess::write);
    const std::vector<Upkeep> log = store.upkeep();
    const auto entry =
        std::find_if(log.rbegin(), log.rend(), [&](const Upkeep& each) { return id ? each.id == id : !each.undone; });
    if (entry == log.rend() || entry->undone) {
        throw Error(fmt::format("there is no upkeep {}to undo; 'pmubench history list' shows what was done",
                                id ? fmt::format("{} ", *id) : ""));
    }
    store.undo(entry->id, std::time(nullptr));
    store.commit();
    invocation.console.out << printable(fmt::format("Undid upkeep {}, which {}", entry->id, entry->describe())) << '\n';
    return ExitCode::passed;
}

Command removal_command(Upkeep::Kind kind, std::string summary) {
    const auto settings = std::make_shared<UpkeepSettings>();
    Command command{
        .name = std::string(name_of(kind)),
        .summary = std::move(summary),
        .usage = {"--db FILE (--id N | --commit C | --time T) [OPTIONS]"},
        .examples = {fmt::format("pmubench history {} --db lab.db --id 42", name_of(kind))},
        .options = {settings->place.database_option(), settings->place.machine_option(),
                    text_option("--commit", "COMMIT", "Every result of this commit", settings->choice.commit),
                    time_option("--time", "Every result of this time", settings->choice.time),
                    id_option(settings->choice.id), reason_option(settings->reason)}};
    command.run = [settings, kind](const Invocation& invocation) {
        return remove_or_restore(*settings, kind, invocation);
    };
    return command;
}

} // namespace

Command history_remove_command() {
    return removal_command(Upkeep::Kind::remove, "Take a bad result out of every verdict and view; it is not deleted");
}

Command history_restore_command() {
    return removal_command(Upkeep::Kind::restore, "Bring a removed result back");
}

Command history_rename_command() {
    const auto place = std::make_shared<HistoryPlace>();
    return {.name = "rename",
            .summary = "Give a benchmark's past its new name",
            .usage = {"--db FILE OLD NEW", "--db FILE OLD/ NEW/"},
            .examples = {"pmubench history rename --db lab.db sort quicksort"},
            .options = {place->database_option()},
            .run = [place](const Invocation& invocation) { return rename_benchmark(*place, invocation); }};
}

Command history_annotate_command() {
    const auto settings = std::make_shared<UpkeepSettings>();
    return {
        .name = "annotate",
        .summary = "Attach a remark to a commit, for the reports and the site",
        .usage = {"--db FILE --commit COMMIT TEXT"},
        .examples = {"pmubench history annotate --db lab.db --commit 4f2a91c 'moved to GCC 14'"},
        .options = {settings->place.database_option(),
                    text_option("--commit", "COMMIT", "The commit; it may be abbreviated", settings->choice.commit)},
        .run = [settings](const Invocation& invocation) { return annotate_commit(*settings, invocation); }};
}

Command history_undo_command() {
    const auto place = std::make_shared<HistoryPlace>();
    return {.name = "undo",
            .summary = "Take back a pin, removal, rename or annotation; by default the last",
            .usage = {"--db FILE [N]"},
            .examples = {"pmubench history undo --db lab.db"},
            .options = {place->database_option()},
            .run = [place](const Invocation& invocation) { return undo_upkeep(*place, invocation); }};
}

} // namespace pmubench
