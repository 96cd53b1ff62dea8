#pragma once

#include "analysis/stats/summary.h"
#include "collector/counting/event_table.h"

namespace pmubench {

// What is not counted as it was asked for, and the remedy: a note for each event named with -e, and one for each cause
// among the others.
std::vector<Note> event_notes(const EventTable& table, const Host& host);

} // namespace pmubench
