#include "analysis/model/note.h"

#include <algorithm>

namespace pmubench {

NoteCode NoteCode::stored(std::string_view code) {
    NoteCode found;
    if (const auto* known = std::ranges::find(note_kinds, code, &NoteKind::code); known != note_kinds.end()) {
        found.kind_ = known;
    } else if (!code.empty()) {
        static std::map<std::string, NoteKind> others;
        auto& [text, kind] = *others.try_emplace(std::string(code)).first;
        kind.code = text;
        found.kind_ = &kind;
    }
    return found;
}

bool Note::concerns(const SeriesKey& key) const {
    return (benchmark.empty() || benchmark == key.benchmark) && std::ranges::includes(key.labels, labels);
}

Note note_on(const SeriesKey& key, NoteCode code, std::string message, std::string metric) {
    return {code, std::move(message), key.benchmark, std::move(metric), false, key.labels};
}

void add_once(std::vector<Note>& notes, Note note) {
    if (std::find(notes.begin(), notes.end(), note) == notes.end()) {
        notes.push_back(std::move(note));
    }
}

} // namespace pmubench
