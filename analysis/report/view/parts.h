#pragma once

#include "analysis/model/functions.h"
#include "analysis/model/result.h"
#include "analysis/report/document/document.h"
#include "analysis/report/document/numbers.h"
#include "analysis/verdict/comparison.h"

#include <memory>

// What the views have in common.
namespace pmubench {

// More charts than this help nobody, and would slow a page down.
inline constexpr std::size_t most_charts = 24;

// The unit, or `percent_unit` for a ratio that is a share of a whole.
template <class MetricRow> std::string_view display_unit(const MetricRow& row) {
    return row.share && row.unit == units::ratio ? percent_unit : std::string_view(row.unit);
}
// The metrics that people look at first have the lowest numbers.
int prominence_of(std::string_view metric);
Tone tone_of(Verdict verdict);

Cell quantity_cell(std::optional<double> value, std::string_view unit);
Cell spread_cell(std::optional<double> value, std::optional<double> stddev);
Cell multiplex_cell(std::optional<double> multiplex); // empty when counted all the time
Cell missing_cell(Missing missing);
Cell state_cell(State state);
Cell count_cell(std::optional<std::size_t> count);
// A line of block characters that follows the values.
Cell sketch_cell(const std::vector<std::optional<double>>& values);

std::string function_title(const SeriesKey& key);
Cell depth_cell(std::optional<int> depth); // of a loop

void add_fact(std::vector<Fact>& facts, std::string name, std::string value); // unless the value is empty
void add_context_facts(std::vector<Fact>& facts, const Context& context);

// Notes that say the same of several benchmarks become one. `common` is what all of the report's series share.
std::vector<DocumentNote> document_notes(const std::vector<Note>& notes, bool quiet, const SeriesKey& common = {});

// Adds a bar when there are top-down shares, which `share_of` gives by the metric's name.
void add_topdown_bar(StackChart& chart, std::string label,
                     const std::function<std::optional<double>(std::string_view)>& share_of);
void add_topdown_section(Document& document, StackChart chart);

// A table with one row for each item.
template <class Item, class MakeRow>
Table table_over(std::vector<Heading> headings, std::vector<Item> items, MakeRow make_row) {
    const auto held = std::make_shared<const std::vector<Item>>(std::move(items));
    return {std::move(headings), held->size(),
            [held, make_row](std::size_t index) -> Row { return make_row((*held)[index]); }};
}

} // namespace pmubench
