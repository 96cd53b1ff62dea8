#include "analysis/report/document/document.h"

#include <algorithm>
#include <memory>

namespace pmubench {

Table Table::of(std::vector<Heading> headings, std::vector<Row> rows) {
    const auto held = std::make_shared<const std::vector<Row>>(std::move(rows));
    return {std::move(headings), held->size(), [held](std::size_t index) { return (*held)[index]; }};
}

Table::Content Table::survey(std::size_t first_row, std::size_t end_row,
                             std::size_t (*measure)(std::string_view)) const {
    Content content;
    content.widths.resize(headings.size());
    for (std::size_t index = first_row; index < end_row; ++index) {
        const Row current = row(index);
        content.remarks = content.remarks || !current.remark.empty();
        for (std::size_t column = 0; column < headings.size(); ++column) {
            const std::string& text = current.cells.at(column).text;
            content.widths[column] = std::max(content.widths[column], measure != nullptr ? measure(text) : text.size());
        }
    }
    for (std::size_t column = 0; column < headings.size(); ++column) {
        if (content.widths[column] > 0) {
            content.columns.push_back(column);
        }
    }
    return content;
}

} // namespace pmubench
