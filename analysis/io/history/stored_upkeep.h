#pragma once

#include "analysis/history/upkeep.h"
#include "analysis/io/history/sqlite.h"

namespace pmubench {

// Oldest first, each with its targets in the order of their ids.
std::vector<Upkeep> load_upkeep(const SqlConnection& connection);
// Lists an entry, and does nothing about it. Of its targets, only the ids are used. Returns its own.
std::int64_t save_upkeep(const SqlConnection& connection, const Upkeep& entry, std::int64_t now);

} // namespace pmubench
