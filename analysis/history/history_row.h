#pragma once

#include "analysis/history/timeline.h"
#include "analysis/verdict/rule.h"

namespace pmubench {

// Puts a judgement into a row whose candidate has a value. `nights` are those that `judgement.since` counts in.
void record_judgement(ComparisonRow& row, const NightJudgement& judgement, const Limits& limits,
                      std::span<const Night> nights);

// Says where the mean of all runs is far from the candidate's value. That is no regression, but is worth a look.
void remark_on_stray_runs(ComparisonRow& row, double mean);

// A note when the row's recent level and its candidate are both beyond the limits from the level of the first nights.
std::optional<Note> note_on_creep(const ComparisonRow& row, const NightJudgement& judgement, const Limits& limits,
                                  double first_level);

// For a figure or a state that a pin has made its own reference.
void record_as_accepted(ComparisonRow& row, const Limits& limits, const std::string& reason);

} // namespace pmubench
