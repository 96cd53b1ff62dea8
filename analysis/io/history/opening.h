#pragma once

#include "analysis/io/history/schema.h"
#include "analysis/io/history/sqlite.h"

namespace pmubench {

enum class HistoryAccess : std::uint8_t { read, write, create };

// Opens a history and brings it up to the newest version, in one transaction. A file that is no history, or one of a
// newer version, is refused before SQLite sees it. Only with `create` may the file be missing or empty.
// A reader upgrades a private copy, and so needs no right to write.
SqlConnection open_history(const std::string& path, HistoryAccess access,
                           std::span<const std::string_view> migrations = history_migrations());

} // namespace pmubench
