#pragma once

#include "analysis/model/note_kinds.h"
#include "analysis/model/series_key.h"

#include <vector>

namespace pmubench {

class NoteCode {
  public:
    NoteCode() = default;
    // A code that `note_kinds` lacks does not compile.
    consteval NoteCode(const char* code) : kind_(note_kinds.data()) {
        while (kind_->code != code) {
            ++kind_;
        }
    }
    // From a file, which may hold a code that only a later release knows.
    static NoteCode stored(std::string_view code);

    std::string_view text() const { return kind_->code; }
    Undermines undermines() const { return kind_->undermines; }
    bool operator==(const NoteCode&) const = default;

  private:
    static constexpr NoteKind none{};
    const NoteKind* kind_ = &none;
};

// A doubt or a piece of advice. The code is stable; the message gives the cause and the remedy.
struct Note {
    NoteCode code;
    std::string message;
    std::string benchmark; // empty when it concerns all
    std::string metric;
    bool advisory = false; // --quiet leaves it out of reports for people
    Labels labels;         // that a series of the benchmark must have to be concerned

    bool concerns(const SeriesKey& key) const;
    bool operator==(const Note&) const = default;
};
// On one series, so that a doubt spares the benchmark's other sizes and variants.
Note note_on(const SeriesKey& key, NoteCode code, std::string message, std::string metric = "");
void add_once(std::vector<Note>& notes, Note note);

} // namespace pmubench
