#pragma once

#include "analysis/verdict/outcome.h"

#include <algorithm>

namespace pmubench {

// Whether some row is a reason for the outcome. Otherwise the reason is in the notes, as when nothing was compared.
inline bool rows_explain_outcome(const Comparison& comparison) {
    return std::any_of(comparison.rows.begin(), comparison.rows.end(), [&](const ComparisonRow& row) {
        return outcome_of(row) == comparison.outcome ||
               (comparison.outcome == Outcome::failed && row.candidate.state == State::fail);
    });
}

} // namespace pmubench
