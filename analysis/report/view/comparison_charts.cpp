#include "analysis/report/view/comparison_parts.h"
#include "analysis/report/view/parts.h"

#include <algorithm>

namespace pmubench {
namespace {

int urgency_of(const ComparisonRow& row) {
    switch (row.verdict) {
    case Verdict::regressed: return 4;
    case Verdict::suspect: return 3;
    case Verdict::improved: return 2;
    case Verdict::inconclusive: return 1;
    default: return 0;
    }
}

// The gated rows with a ratio, the worst first; the prominent ones where nothing is gated.
RowList rows_to_chart(const ComparedPrograms& programs, std::size_t most) {
    RowList rows;
    for (const ComparedProgram& program : programs) {
        for (const ComparisonRow& row : program.own) {
            if (row.ratio.value_or(0) > 0) {
                rows.push_back(&row);
            }
        }
    }
    if (std::any_of(rows.begin(), rows.end(), [](const auto* row) { return row->gated; })) {
        std::erase_if(rows, [](const auto* row) { return !row->gated; });
    }
    const auto rank = [](const ComparisonRow* row) {
        return row->gated ? std::pair(urgency_of(*row), movement_of(*row))
                          : std::pair(-prominence_of(row->metric), *row->ratio);
    };
    const auto end = rows.begin() + static_cast<std::ptrdiff_t>(std::min(most, rows.size()));
    std::partial_sort(rows.begin(), end, rows.end(),
                      [&](const auto* a, const auto* b) { return std::pair(rank(a), b) > std::pair(rank(b), a); });
    rows.erase(end, rows.end());
    return rows;
}

std::string chart_label(const ComparisonRow& row, const ComparedPrograms& programs) {
    if (programs.size() == 1) {
        return row.metric;
    }
    return (common_benchmark(programs) ? value_of(row.key->labels, labels::variant) : row.key->title()) + ": " +
           row.metric;
}

void add_runs_section(Document& document, const ComparedPrograms& programs) {
    Section section{"Each run, and the median"};
    for (const ComparisonRow* row : rows_to_chart(programs, most_charts / 2)) {
        RunsChart chart{std::string(display_unit(*row))};
        std::size_t most_runs = 0;
        for (const ComparisonSide* side : {&row->baseline, &row->candidate}) {
            if (side->column != nullptr && side->column->size() > 0) {
                chart.strips.push_back({side == &row->baseline ? "baseline" : "candidate", side->column->values()});
                most_runs = std::max(most_runs, chart.strips.back().values.size());
            }
        }
        if (most_runs > 1) {
            section.charts.push_back({chart_label(*row, programs), std::move(chart)});
        }
    }
    if (!section.charts.empty()) {
        document.sections.push_back(std::move(section));
    }
}

} // namespace

std::optional<Chart> interval_chart(const Comparison& comparison, const ComparedPrograms& programs) {
    IntervalChart chart{.factors = comparison.overhead};
    for (const ComparisonRow* row : rows_to_chart(programs, 12)) {
        const Cell verdict = verdict_cell(*row, comparison.overhead);
        const bool telling = has_telling_interval(*row);
        chart.items.push_back({chart_label(*row, programs), change_text(*row, comparison.overhead) + " " + verdict.text,
                               row->ratio.value_or(1), telling ? row->low : std::nullopt,
                               telling ? row->high : std::nullopt, row->gated ? row->threshold : std::nullopt,
                               row->gated ? verdict.tone : Tone::plain});
    }
    if (chart.items.empty()) {
        return std::nullopt;
    }
    const char* title = comparison.overhead ? "Overhead factors" : programs.size() == 1 ? "Changes" : "Largest changes";
    return Chart{title, std::move(chart)};
}

void add_comparison_charts(Document& document, const ComparedPrograms& programs) {
    StackChart topdown;
    for (const ComparedProgram& program : programs) {
        for (const auto side : {&ComparisonRow::baseline, &ComparisonRow::candidate}) {
            const std::string name = side == &ComparisonRow::baseline ? "baseline" : "candidate";
            add_topdown_bar(topdown, programs.size() == 1 ? name : program.title() + ": " + name,
                            [&](std::string_view metric) -> std::optional<double> {
                                const auto row = std::find_if(program.own.begin(), program.own.end(),
                                                              [&](const auto& own) { return own.metric == metric; });
                                return row == program.own.end() ? std::nullopt : ((*row).*side).value;
                            });
        }
    }
    add_topdown_section(document, std::move(topdown));
    add_runs_section(document, programs);
}

} // namespace pmubench
