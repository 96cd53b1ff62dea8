#pragma once

#include "collector/suite/extraction.h"

namespace pmubench {

// `not_counted` when nothing matches, and `undefined` when what matches is no number. Patterns see one line at a time.
// Of output that has lost its start, only the last match is known.
Reading extract_reading(const Extraction& extraction, std::string_view standard_output, std::string_view standard_error,
                        bool truncated = false);
// Says why, for each extracted metric that a run of the series lacks.
void note_missing_extractions(const std::vector<Extraction>& extractions, const Series& series,
                              std::vector<Note>& notes);

} // namespace pmubench
