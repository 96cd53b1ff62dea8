#include "analysis/history/history_notes.h"

#include <algorithm>
#include <fmt/core.h>

namespace pmubench {
namespace {

void note_context_changes(std::vector<Note>& notes, std::span<const Night> nights, std::string Night::*field,
                          NoteCode code, const char* what) {
    std::string_view known;
    for (const Night& night : nights) {
        const std::string& now = night.*field;
        if (!known.empty() && !now.empty() && now != known) {
            notes.push_back({code, fmt::format("the {} changed from '{}' to '{}' with {}, which may explain a change",
                                               what, known, now, night.title())});
        }
        known = now.empty() ? known : now;
    }
}

struct ShiftTally {
    std::size_t judged = 0, up = 0, down = 0;
};

} // namespace

std::vector<Note> notes_on_context(std::span<const Night> nights) {
    std::vector<Note> notes;
    note_context_changes(notes, nights, &Night::kernel, "kernel-differs", "kernel");
    note_context_changes(notes, nights, &Night::cpu, "cpu-differs", "CPU");
    note_context_changes(notes, nights, &Night::privilege, "privilege-differs", "privilege level");
    return notes;
}

std::vector<Note> notes_on_future(const Timeline& timeline) {
    const std::size_t due = timeline.due_nights();
    if (due == timeline.nights.size()) {
        return {};
    }
    const std::size_t more = timeline.nights.size() - due - 1;
    return {{"future-night",
             fmt::format("{}{} is dated in the future, and is left out until then; if it is sound, "
                         "export it, add it again with the right --time, and remove it",
                         timeline.nights[due].title(), more > 0 ? fmt::format(", like {} more,", more) : "")}};
}

std::vector<Note> notes_on_annotations(const Timeline& timeline, std::size_t begin, std::size_t end) {
    std::vector<Note> notes;
    const std::span<const Night> nights = std::span(timeline.nights).first(end).subspan(std::min(begin, end));
    for (const Annotation& annotation : timeline.annotations) {
        if (const auto night = std::ranges::find(nights, annotation.commit, &Night::commit); night != nights.end()) {
            notes.push_back({"annotation", fmt::format("{}: {}", night->title(), annotation.text)});
        }
    }
    return notes;
}

std::vector<std::size_t> nights_corrected_by(const Timeline& timeline, std::size_t night) {
    constexpr std::int64_t half_a_day = 43200;
    const Night& added = timeline.nights[night];
    const auto first = std::ranges::upper_bound(timeline.nights, added.time - half_a_day, {}, &Night::time);
    std::vector<std::size_t> corrected, tracks;
    for (auto other = first; other != timeline.nights.end() && other->time < added.time + half_a_day; ++other) {
        const auto place = static_cast<std::size_t>(other - timeline.nights.begin());
        if (place == night || (other->time != added.time && (added.commit.empty() || other->commit != added.commit))) {
            continue;
        }
        for (const NightValue& value :
             tracks.empty() ? timeline.values(night, timeline.all_tracks()) : std::vector<NightValue>{}) {
            tracks.push_back(value.track);
        }
        if (!timeline.values(place, tracks).empty()) {
            corrected.push_back(place);
        }
    }
    return corrected;
}

Note new_machine_note(const std::string& machine) {
    return {"new-machine", fmt::format("'{}' is a new class of machine, with a history of its own; --machine gives "
                                       "like machines one name",
                                       machine)};
}

std::optional<Note> note_on_common_shift(std::span<const ComparisonRow> rows) {
    constexpr std::size_t fewest_benchmarks = 3;
    std::map<std::string, ShiftTally> tallies;
    for (const ComparisonRow& row : rows) {
        if (row.gated && row.basis == Basis::history && row.difference && !row.key->is_function()) {
            ShiftTally& tally = tallies[row.metric];
            ++tally.judged;
            (*row.difference > 0 ? tally.up : tally.down) += row.verdict == Verdict::unchanged ? 0 : 1;
        }
    }
    for (const auto& [metric, tally] : tallies) {
        const std::size_t moved = std::max(tally.up, tally.down);
        if (moved >= fewest_benchmarks && 2 * moved > tally.judged) {
            return Note{.code = "machine-shift",
                        .message = fmt::format("{} of {} benchmarks moved together, so the machine may have changed; "
                                               "measure an older commit again to find out",
                                               moved, tally.judged),
                        .metric = metric};
        }
    }
    return std::nullopt;
}

void attribute_notes(std::span<Note> notes, const std::string& machine) {
    for (Note& note : notes) {
        note.message.insert(0, fmt::format("on {}: ", machine));
    }
}

} // namespace pmubench
