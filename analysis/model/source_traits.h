#pragma once

#include "analysis/model/result.h"

namespace pmubench {

// What is particular to the format that a result was first read from. A stored result keeps only the format's name.
struct SourceTraits {
    bool rows_state_identity = false; // each row names its machine, commit and time, which no option overrides
    bool studies_overhead = false;    // every counter, and every standard ratio of them, is wanted
};

inline SourceTraits source_traits(const Context& context) {
    return {.rows_state_identity = context.source == sources::table,
            .studies_overhead = context.source == sources::dynamorio};
}

} // namespace pmubench
