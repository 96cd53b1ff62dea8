#include "analysis/history/upkeep.h"

#include "analysis/base/enum_names.h"
#include "analysis/base/text.h"
#include "analysis/history/timeline.h"

#include <algorithm>
#include <fmt/core.h>

namespace pmubench {
namespace {

constexpr std::array<std::string_view, 6> upkeep_kind_names{"remove", "restore", "rename", "annotate", "pin", "unpin"};

std::string first_few_of(std::vector<std::string> names) {
    constexpr std::size_t most = 3;
    const std::size_t count = names.size();
    names.resize(std::min(count, most));
    return join(names, ", ") + (count > most ? fmt::format(" and {} more", count - most) : "");
}

bool is_rename(const Upkeep& entry) {
    return entry.kind == Upkeep::Kind::rename && !entry.undone;
}

void take_out_of_pins(std::vector<Upkeep>& pins, const std::vector<SeriesKey>& cleared) {
    const auto is_cleared = [&](const SeriesKey& key) { return std::ranges::count(cleared, key) > 0; };
    std::erase_if(pins, [&](const Upkeep& pin) {
        return cleared.empty() || (!pin.series.empty() && std::ranges::all_of(pin.series, is_cleared));
    });
    for (Upkeep& pin : pins) {
        std::erase_if(pin.series, is_cleared);
    }
}

} // namespace

std::string_view name_of(Upkeep::Kind kind) {
    return upkeep_kind_names.at(static_cast<std::size_t>(kind));
}

std::optional<Upkeep::Kind> parse_upkeep_kind(std::string_view name) {
    return enum_named<Upkeep::Kind>(upkeep_kind_names, name);
}

std::string Upkeep::renamed(const std::string& benchmark) const {
    const bool fits = subject.ends_with('/') ? benchmark.starts_with(subject) : benchmark == subject;
    return fits ? text + benchmark.substr(subject.size()) : benchmark;
}

std::string Upkeep::describe() const {
    std::vector<std::string> results, machines, titles;
    for (const UpkeepTarget& target : targets) {
        results.push_back(fmt::format("{} (id {}) on '{}'", Night{target.commit, target.time}.title(), target.result,
                                      target.machine));
        machines.push_back('\'' + target.machine + '\'');
    }
    for (const SeriesKey& key : series) {
        titles.push_back(key.title());
    }
    const std::string which = first_few_of(titles);
    const std::string reason = text.empty() ? "" : ": " + text;
    switch (kind) {
    case Kind::remove: return "removed " + first_few_of(results) + reason;
    case Kind::restore: return "restored " + first_few_of(results) + reason;
    case Kind::rename: return fmt::format("renamed '{}' to '{}'", subject, text);
    case Kind::annotate: return "annotated commit " + short_commit(subject) + reason;
    case Kind::pin: return "pinned " + (which.empty() ? "" : which + " at ") + first_few_of(results) + reason;
    case Kind::unpin: break;
    }
    return "cleared the pin of " + (which.empty() ? "" : which + " on ") + first_few_of(machines) + reason;
}

std::vector<Annotation> annotations_of(std::span<const Upkeep> log) {
    std::vector<Annotation> annotations;
    for (const Upkeep& entry : log) {
        if (entry.kind == Upkeep::Kind::annotate && !entry.undone) {
            annotations.push_back({entry.subject, entry.text});
        }
    }
    return annotations;
}

bool is_removed(std::span<const Upkeep> log, std::int64_t result) {
    bool removed = false;
    for (const Upkeep& entry : log) {
        const bool removes = entry.kind == Upkeep::Kind::remove;
        if ((removes || entry.kind == Upkeep::Kind::restore) && !entry.undone &&
            std::ranges::binary_search(entry.targets, result, {}, &UpkeepTarget::result)) {
            removed = removes;
        }
    }
    return removed;
}

std::string name_now(std::span<const Upkeep> log, std::int64_t result, std::string benchmark) {
    for (const Upkeep& entry : log) {
        if (is_rename(entry) && result <= entry.last_result) {
            benchmark = entry.renamed(benchmark);
        }
    }
    return benchmark;
}

void apply_renames(std::span<const Upkeep> log, std::int64_t id, Result& result) {
    if (std::ranges::none_of(log, is_rename)) {
        return;
    }
    const auto rename = [&](std::string& benchmark) { benchmark = name_now(log, id, std::move(benchmark)); };
    for (Series& series : result.series) {
        rename(series.key.benchmark);
    }
    for (SeriesKey& key : result.listing) {
        rename(key.benchmark);
    }
    for (Note& note : result.notes) {
        rename(note.benchmark);
    }
    for (ThresholdRule& rule : result.thresholds) {
        rename(rule.benchmark);
    }
}

std::vector<Upkeep> standing_pins(std::span<const Upkeep> log, const std::string& machine) {
    std::vector<Upkeep> pins;
    for (const Upkeep& entry : log) {
        const auto own = std::ranges::find(entry.targets, machine, &UpkeepTarget::machine);
        const bool applies = own != entry.targets.end() && !entry.undone;
        if (applies && entry.kind == Upkeep::Kind::pin) {
            pins.emplace_back(entry).targets = {*own};
        } else if (applies && entry.kind == Upkeep::Kind::unpin) {
            take_out_of_pins(pins, entry.series);
        } else if (is_rename(entry)) {
            for (Upkeep& pin : pins) {
                for (SeriesKey& key : pin.series) {
                    key.benchmark = entry.renamed(key.benchmark);
                }
            }
        }
    }
    return pins;
}

} // namespace pmubench
