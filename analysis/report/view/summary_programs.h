#pragma once

#include "analysis/report/document/document.h"
#include "analysis/stats/summary.h"

namespace pmubench {

// The rows of one series of a summary.
using SeriesRows = std::span<const SummaryRow>;

// What a summary holds on one program: its own rows, which an import may lack, and those of its functions.
struct ProgramRows {
    SeriesKey key;
    SeriesRows own;
    std::vector<SeriesRows> functions;
};

std::vector<ProgramRows> programs_of(const Summary& summary);
const SummaryRow* find_row(SeriesRows rows, std::string_view metric);
// The mean, the state, or why there is neither.
Cell mean_cell(const SummaryRow& row);

// The program's functions, the costliest first, with their shares. It has no table when nothing can be ranked.
Section profile_section(const ProgramRows& program, bool name_program);

} // namespace pmubench
