#pragma once

#include "analysis/history/timeline.h"

// What follows from the nights of `nightly` and the pins. None of it is stored, so all of it can be undone.
namespace pmubench {

// Oldest first, each with its status after the newest night.
std::vector<NightFinding> findings_of(const Timeline& timeline);

struct SeriesReference {
    std::string commit;
    std::string last_clear;         // the newest commit that was no worse than it; at first, itself
    std::string last_regressed;     // the newest that was worse
    std::int64_t time = 0;          // of the series' newest night
    std::optional<std::size_t> pin; // among the acceptances, the one that set it
    bool has_worked = true;         // or else the next commit that works may take its place
};
// What each series is to be measured against next.
std::map<SeriesKey, SeriesReference> references_of(const Timeline& timeline);

} // namespace pmubench
