#pragma once

#include "analysis/history/findings.h"

namespace pmubench {

// What is new in a night of this commit, which follows the timeline's. On entry, `becomes_reference` says that a series
// may: it had no reference, or it was better twice. `known` has the references that the series were measured against.
PairedNight judge_paired_night(const Timeline& timeline, const std::string& commit, std::vector<PairedSeries> series,
                               const std::map<SeriesKey, SeriesReference>& known);

} // namespace pmubench
