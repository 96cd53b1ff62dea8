#include "analysis/model/append_run.h"

namespace pmubench {

void append_run(Series& series, const RunReadings& readings, State state,
                const std::function<Column&(Series&, std::string_view)>& column_of,
                const std::function<void(std::size_t)>& count_gaps) {
    Column& states = column_of(series, metrics::exec_status);
    const auto place_of_states = static_cast<std::size_t>(&states - series.columns.data()); // new columns move it
    const std::size_t earlier = states.size();
    states.add(Reading::of(state));
    const auto pad = [&](Column& column, std::size_t runs) {
        if (column.size() < runs) {
            count_gaps(fill_gaps(column, series.columns[place_of_states], runs));
        }
    };
    for (const auto& [metric, reading] : readings) {
        Column& column = column_of(series, metric);
        pad(column, earlier);
        if (column.size() == earlier) {
            column.add(reading);
        }
    }
    for (Column& column : series.columns) {
        pad(column, earlier + 1);
    }
}

} // namespace pmubench
