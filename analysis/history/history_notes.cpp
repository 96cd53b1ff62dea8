#include "analysis/history/history_notes.h"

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
                         "export it and add it again with the right --time",
                         timeline.nights[due].title(), more > 0 ? fmt::format(", like {} more,", more) : "")}};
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
