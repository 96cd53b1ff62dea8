#pragma once

#include "analysis/verdict/evidence.h"
#include "analysis/verdict/policy.h"
#include "analysis/verdict/sample.h"

namespace pmubench {

// One side of a pair of series, and how its builds and runs ended.
struct JudgedSide {
    JudgedSide(const Series* of, const GatePolicy& policy);

    const Series* series = nullptr; // null when only the other side has it
    bool has_states = false;
    FailureRate without_states; // a plain table may write `failed` in place of a value, and give no states
    bool failed = false;        // as expected or not
    bool failed_unexpectedly = false;

    SideSample sample(const Column* column) const;
};

// False when the row would only repeat that an earlier phase failed.
bool judge_states(ComparisonRow& row, const JudgedSide& before, const JudgedSide& after);

} // namespace pmubench
