#pragma once

#include "analysis/model/note.h"

namespace pmubench {

// The user's options for sbatch, sorted out where they meet ours.
struct SbatchArguments {
    explicit SbatchArguments(const std::vector<std::string>& given);

    std::vector<std::string> passed; // after our defaults, which they replace
    std::string name_prefix;         // from --job-name, with a dash
    std::string throttle;            // the "%4" of --array
    std::vector<Note> notes;
};

} // namespace pmubench
