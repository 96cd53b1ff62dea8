#pragma once

#include "analysis/verdict/policy.h"

#include <span>

namespace pmubench {

// What this row alone makes of the gate.
Outcome outcome_of(const ComparisonRow& row);
// The one whose exit code wins: regressed, failed, inconclusive, passed.
Outcome worse_of(Outcome a, Outcome b);

// Of one series' rows: more instructions or a slower fastest round are not gated where the time itself is lower, unless
// --gate names them.
void excuse_stand_ins_for_time(std::span<ComparisonRow> rows, const GatePolicy& policy);

// The last step of every comparison. Works out the geometric means, worsens the outcome by each row, and drops the
// rows that --select does not show, other than those that the gate does not pass. With `needs_evidence`, a gate that
// compared nothing is inconclusive; so is any gate whose notes say that something planned is missing.
void conclude(Comparison& comparison, const GateOptions& options, bool needs_evidence = true);

} // namespace pmubench
