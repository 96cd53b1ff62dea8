#include "collector/cli/commands/history.h"

#include "analysis/base/text.h"
#include "analysis/base/timestamp.h"
#include "collector/system/shell_words.h"

#include <fmt/core.h>

namespace pmubench {

Option HistoryPlace::database_option() {
    return text_option("--db", values::file, "The history, an SQLite file", path);
}

Option HistoryPlace::machine_option() {
    return text_option("--machine", "NAME", "Only this class of machine", machine);
}

void HistoryPlace::require_path() const {
    if (path.empty()) {
        throw Error("--db FILE is needed to name the history");
    }
}

HistoryStore HistoryPlace::open(HistoryStore::Access access) const {
    require_path();
    return {path, access};
}

std::vector<std::string> HistoryPlace::machines(const HistoryStore& store) const {
    std::vector<std::string> stored = store.machines();
    if (stored.empty()) {
        throw Error(fmt::format("{}: holds no results; 'pmubench history add' stores one", path));
    }
    if (machine.empty()) {
        return stored;
    }
    require_machine(machine, stored);
    return {machine};
}

Option time_option(std::string names, std::string help, std::optional<std::int64_t>& target) {
    return {std::move(names), "TIME", std::move(help),
            [&target](const std::string& text) { target = parse_time(text); }};
}

Option id_option(std::optional<std::int64_t>& target) {
    return {"--id", "N", "The result with this id in the list",
            [&target](const std::string& id) { target = static_cast<std::int64_t>(parse_count(id, 1)); }};
}

Option reason_option(std::string& target) {
    return text_option("--reason", "TEXT", "Why; it is kept in the list of upkeep", target);
}

std::string how_to_undo(const HistoryStore& store, std::int64_t upkeep) {
    return printable(
               fmt::format("To take it back: pmubench history undo --db {} {}", quote_word(store.path()), upkeep)) +
           '\n';
}

void refuse_operands(const Invocation& invocation) {
    if (!invocation.files().empty()) {
        throw Error(
            fmt::format("unexpected argument '{}'; the history is named with --db", invocation.files().front()));
    }
}

Command history_command() {
    return {.name = "history",
            .summary = "Keep nightly results in SQLite, judge the newest, and find where things changed",
            .examples = {"pmubench history add --db lab.db tonight.json", "pmubench history check --db lab.db",
                         "pmubench history trend --db lab.db --last 90"},
            .subcommands = {history_add_command(), history_check_command(), history_trend_command(),
                            history_site_command(), history_list_command(), history_export_command(),
                            history_pin_command(), history_remove_command(), history_restore_command(),
                            history_rename_command(), history_annotate_command(), history_undo_command()}};
}

} // namespace pmubench
