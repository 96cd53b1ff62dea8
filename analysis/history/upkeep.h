#pragma once

#include "analysis/model/result.h"

#include <span>

// What people did to a history. The list is never rewritten: what holds follows from the entries that are not undone.
namespace pmubench {

struct UpkeepTarget {
    std::int64_t result = 0, night_id = 0;
    std::string machine, commit;
    std::int64_t time = 0;
};

struct Upkeep {
    enum class Kind : std::uint8_t { remove, restore, rename, annotate, pin, unpin };

    Kind kind = Kind::annotate;
    std::vector<UpkeepTarget> targets; // the results that it removes or restores; of a pin, one for each machine
    std::vector<SeriesKey> series;     // of a pin, by their names at that time; empty for all
    std::string subject;               // the commit of an annotation, or the old name
    std::string text;                  // the annotation, the new name, or the reason

    // These are given by the history.
    std::int64_t id = 0;
    std::int64_t last_result = 0;             // the highest id that a result had then
    std::optional<std::int64_t> time, undone; // no time for a pin of version 1

    // What a rename makes of a name. An old name that ends with "/" stands for all that start with it.
    std::string renamed(const std::string& benchmark) const;
    std::string describe() const; // "pinned sort at commit 1a2b3c of 2026-03-01 on 'lab': a safer hash"
};
std::string_view name_of(Upkeep::Kind kind);
std::optional<Upkeep::Kind> parse_upkeep_kind(std::string_view name);

struct Annotation {
    std::string commit, text;
};
std::vector<Annotation> annotations_of(std::span<const Upkeep> log);

bool is_removed(std::span<const Upkeep> log, std::int64_t result);

// A rename concerns the results that were stored before it, so that a name can be used again.
std::string name_now(std::span<const Upkeep> log, std::int64_t result, std::string benchmark);
void apply_renames(std::span<const Upkeep> log, std::int64_t id, Result& result);

// The pins of one machine that hold, oldest first, each with its one target and with the names of today.
std::vector<Upkeep> standing_pins(std::span<const Upkeep> log, const std::string& machine);

} // namespace pmubench
