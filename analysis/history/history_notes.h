#pragma once

#include "analysis/history/timeline.h"

// What a history has to say beside its rows.
namespace pmubench {

// One note for each time that the kernel, the CPU or the privilege level is not what the nights before had.
std::vector<Note> notes_on_context(std::span<const Night> nights);
// One, if some nights are left out for their dates.
std::vector<Note> notes_on_future(const Timeline& timeline);

Note new_machine_note(const std::string& machine);

// When most benchmarks of one machine have moved the same way in a gated metric.
std::optional<Note> note_on_common_shift(std::span<const ComparisonRow> rows);

// In a report that covers several machines, says which one the notes concern.
void attribute_notes(std::span<Note> notes, const std::string& machine);

// One for each annotation of a commit in the nights from `begin` up to, but not including, `end`.
std::vector<Note> notes_on_annotations(const Timeline& timeline, std::size_t begin, std::size_t end);

// The nights that this one seems to correct: they measured the same, at its time or at its commit within hours.
std::vector<std::size_t> nights_corrected_by(const Timeline& timeline, std::size_t night);

} // namespace pmubench
