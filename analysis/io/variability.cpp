#include "analysis/io/variability.h"

#include "analysis/base/text.h"
#include "analysis/io/import/csv_table.h"
#include "analysis/io/import/linaro.h"

#include <algorithm>

namespace pmubench {
namespace {

bool is_variability_title(std::string_view title) {
    return lower_case(title).find("varia") != std::string::npos;
}

bool is_variability_header(const std::vector<std::string>& keys) {
    return std::ranges::count(keys, "benchmark") != 0 && std::ranges::any_of(keys, is_variability_title);
}

} // namespace

void read_variability(const std::string& path, GateOptions& target) {
    TextInput input(path);
    CsvTable table(input, is_variability_header, "'benchmark' and a column such as 'sample_variation'");
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < table.titles().size(); ++column) {
        if (is_variability_title(table.titles()[column])) {
            table.expect_numbers(column);
            columns.push_back(column);
        }
    }
    const auto benchmark = table.column("benchmark");
    const auto symbol = table.column("symbol");
    while (table.next_row()) {
        auto& known =
            target.variability[{std::string(table.cell(benchmark)), std::string(linaro_function(table.cell(symbol)))}];
        for (const std::size_t column : columns) {
            if (const std::optional<double> percent = table.number(column); percent > 0.0) {
                known.emplace_back(trim(table.titles()[column]), *percent / 100);
            }
        }
    }
    std::ranges::copy(table.notes(), back_inserter(target.notes));
}

} // namespace pmubench
