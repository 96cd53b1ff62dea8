#include "analysis/base/timestamp.h"
#include "analysis/io/import/plain_table.h"
#include "analysis/report/data/csv_writer.h"
#include "analysis/report/data/data.h"

#include <algorithm>
#include <set>

namespace pmubench {
namespace {

// A label that the reader would take for another column, or put in lower case, is marked as a label.
std::string label_title(const std::string& label) {
    const bool simple = label.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
    const bool taken = std::ranges::count(plain_table::titles, label) > 0;
    return simple && !taken ? label : std::string(plain_table::label_mark) + label;
}

void write_reading(CsvWriter& csv, const Reading& reading, std::string_view unit) {
    if (!reading.present()) {
        csv << name_of(reading.missing);
    } else if (unit == units::state) {
        csv << name_of(reading.state());
    } else {
        csv << reading.value();
    }
}

} // namespace

void write_runs_csv(std::ostream& out, const Summary& summary) {
    std::set<std::string> label_names;
    for (const SummaryRow& row : summary.rows) {
        for (const auto& label : row.series->key.labels) {
            label_names.insert(label.first);
        }
    }
    CsvWriter csv(out);
    csv.titles(plain_table::titles);
    for (const std::string& name : label_names) {
        csv << label_title(name);
    }
    csv.end_row();

    const Context& context = summary.result->context;
    const std::string time = context.time ? format_time(*context.time) : "";
    for (const SummaryRow& row : summary.rows) {
        const Column& column = *row.column;
        const std::string_view better = name_of(summary.result->info(column.metric).better);
        const auto write_row = [&](std::optional<std::size_t> run, const Reading& reading) {
            csv << row.series->key.benchmark << column.metric << run;
            write_reading(csv, reading, row.unit);
            csv << row.unit << better << context.commit << time << context.machine;
            for (const std::string& name : label_names) {
                csv << value_of(row.series->key.labels, name);
            }
            csv.end_row();
        };
        for (std::size_t run = 0; run < column.size(); ++run) {
            write_row(run + 1, column[run]);
        }
        if (column.reported) {
            write_row(std::nullopt, Reading::of(column.reported->mean)); // no run is made up from a summary
        }
    }
}

} // namespace pmubench
