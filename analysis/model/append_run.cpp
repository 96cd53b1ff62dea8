#include "analysis/model/append_run.h"

#include <unordered_map>

namespace pmubench {
namespace {

// A harness's process may report thousands of figures, and searching the columns for each would take quadratic time.
class ColumnFinder {
  public:
    ColumnFinder(Series& series, std::size_t searches) : series_(series), is_indexed_(searches > 64) {
        for (std::size_t place = 0; is_indexed_ && place < series.columns.size(); ++place) {
            places_.emplace(series.columns[place].metric, place);
        }
    }

    Column& find_or_add(std::string_view metric) {
        if (!is_indexed_) {
            return series_.column(metric);
        }
        const auto [place, is_new] = places_.try_emplace(metric, series_.columns.size());
        return is_new ? series_.columns.emplace_back(std::string(metric)) : series_.columns[place->second];
    }

  private:
    Series& series_;
    bool is_indexed_;
    std::unordered_map<std::string_view, std::size_t> places_;
};

} // namespace

void append_run(Series& series, const RunReadings& readings, State state,
                const std::function<void(std::size_t)>& count_gaps) {
    ColumnFinder columns(series, readings.size());
    Column& states = columns.find_or_add(metrics::exec_status);
    const auto place_of_states = static_cast<std::size_t>(&states - series.columns.data()); // new columns move it
    const std::size_t earlier = states.size();
    states.add(Reading::of(state));
    const auto pad = [&](Column& column, std::size_t runs) {
        if (column.size() < runs) {
            count_gaps(fill_gaps(column, series.columns[place_of_states], runs));
        }
    };
    for (const auto& [metric, reading] : readings) {
        Column& column = columns.find_or_add(metric);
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
