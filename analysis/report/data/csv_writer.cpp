#include "analysis/report/data/csv_writer.h"

#include "analysis/io/import/plain_table.h"

#include <csv.h>
#include <fmt/core.h>

#include <cmath>
#include <ostream>

namespace pmubench {

CsvWriter& CsvWriter::operator<<(std::string_view text) {
    const std::string clean = plain_table::guarded(text);
    if (clean.find_first_of(",;\"\t\r\n") == std::string::npos) {
        return field(clean);
    }
    std::string quoted(2 * clean.size() + 2, '\0');
    quoted.resize(csv_write(quoted.data(), quoted.size(), clean.data(), clean.size()));
    return field(quoted);
}

CsvWriter& CsvWriter::operator<<(double number) {
    return field(std::isfinite(number) ? fmt::format("{}", number) : "");
}

CsvWriter& CsvWriter::titles(std::initializer_list<std::string_view> titles) {
    for (const std::string_view title : titles) {
        field(title);
    }
    return *this;
}

CsvWriter& CsvWriter::field(std::string_view written) {
    row_.append(written).push_back(',');
    return *this;
}

void CsvWriter::end_row() {
    row_.back() = '\n';
    out_ << row_;
    row_.clear();
}

} // namespace pmubench
