#pragma once

#include "analysis/history/intake.h"
#include "analysis/io/history/store.h"
#include "collector/cli/options/command.h"

// The verbs of `history`, and what they share.
namespace pmubench {

// --db, and --machine as the choice of one machine.
struct HistoryPlace {
    std::string path, machine;

    Option database_option();
    Option machine_option();
    void require_path() const;
    HistoryStore open(HistoryStore::Access access) const;
    // The chosen machine, or all. Throws when that leaves none.
    std::vector<std::string> machines(const HistoryStore& store) const;
};

Option time_option(std::string names, std::string help, std::optional<std::int64_t>& target);
Option id_option(std::optional<std::int64_t>& target);
Option reason_option(std::string& target);
std::string how_to_undo(const HistoryStore& store, std::int64_t upkeep); // a whole line
void refuse_operands(const Invocation& invocation);

Command history_add_command();
Command history_check_command();
Command history_trend_command();
Command history_site_command();
Command history_list_command();
Command history_export_command();
Command history_pin_command();
Command history_remove_command();
Command history_restore_command();
Command history_rename_command();
Command history_annotate_command();
Command history_undo_command();

} // namespace pmubench
