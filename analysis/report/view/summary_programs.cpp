#include "analysis/report/view/summary_programs.h"

#include "analysis/report/view/parts.h"

#include <algorithm>

namespace pmubench {

std::vector<ProgramRows> programs_of(const Summary& summary) {
    std::vector<ProgramRows> programs;
    std::map<SeriesKey, std::size_t> places;
    for (auto first = summary.rows.begin(); first != summary.rows.end();) {
        const Series* series = first->series;
        const auto last =
            std::find_if(first, summary.rows.end(), [&](const auto& row) { return row.series != series; });
        const auto place = places.try_emplace(program_key(series->key), programs.size());
        if (place.second) {
            programs.push_back({place.first->first});
        }
        ProgramRows& program = programs[place.first->second];
        if (series->key.is_function()) {
            program.functions.emplace_back(first, last);
        } else {
            program.own = {first, last};
        }
        first = last;
    }
    return programs;
}

const SummaryRow* find_row(SeriesRows rows, std::string_view metric) {
    const auto found =
        std::find_if(rows.begin(), rows.end(), [&](const SummaryRow& row) { return row.column->metric == metric; });
    return found == rows.end() ? nullptr : &*found;
}

Cell mean_cell(const SummaryRow& row) {
    if (row.state) {
        return state_cell(*row.state);
    }
    if (row.statistics.missing != Missing::none) {
        return missing_cell(row.statistics.missing);
    }
    return quantity_cell(row.statistics.mean, display_unit(row));
}

} // namespace pmubench
