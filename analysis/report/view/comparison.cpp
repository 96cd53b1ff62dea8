#include "analysis/base/text.h"
#include "analysis/model/source_traits.h"
#include "analysis/report/document/numbers.h"
#include "analysis/report/view/call_trees.h"
#include "analysis/report/view/comparison_parts.h"
#include "analysis/report/view/culprits.h"
#include "analysis/report/view/over_time.h"
#include "analysis/report/view/overhead_grid.h"
#include "analysis/report/view/part_tables.h"
#include "analysis/report/view/parts.h"
#include "analysis/report/view/topdown_views.h"
#include "analysis/report/view/views.h"
#include "analysis/verdict/overhead_study.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace pmubench {
namespace {

std::string_view basis_in_words(Basis basis) {
    switch (basis) {
    case Basis::paired: return "interleaved runs";
    case Basis::separate: return "runs measured apart";
    case Basis::history: return "earlier nights";
    case Basis::exact: return "exact values";
    case Basis::single: return "single values";
    case Basis::status: break;
    }
    return "states";
}

// "runs measured apart; 10 runs; threshold 5%; 99% intervals", for the rows that decide.
std::string method_of(const Comparison& comparison) {
    const bool any_gated = std::any_of(comparison.rows.begin(), comparison.rows.end(),
                                       [](const auto& row) { return row.gated && row.basis != Basis::status; });
    std::set<Basis> bases;
    std::set<double> runs, thresholds, confidences;
    for (const ComparisonRow& row : comparison.rows) {
        if (row.gated != any_gated || is_lone_build_time(row) || !row.baseline.value || !row.candidate.value) {
            continue;
        }
        bases.insert(row.basis);
        if (row.n) {
            runs.insert(static_cast<double>(*row.n));
        }
        if (row.threshold && row.gated && !row.limited) {
            thresholds.insert(std::round(*row.threshold * 1e4) / 100);
        }
        if (row.confidence) {
            confidences.insert(std::floor(*row.confidence * 1e4 + 1e-6) / 100);
        }
    }
    std::vector<std::string> parts;
    for (const Basis basis : bases) {
        parts.emplace_back(basis_in_words(basis));
    }
    parts.assign(parts.empty() ? 0 : 1, join(parts, " and "));
    const auto add_range = [&](const std::set<double>& values, std::string_view before, std::string_view after) {
        if (!values.empty()) {
            const std::string low = fmt::format("{:g}", *values.begin()), high = fmt::format("{:g}", *values.rbegin());
            parts.push_back(fmt::format("{}{}{}", before, low == high ? low : low + " to " + high, after));
        }
    };
    add_range(runs, "n = ", "");
    add_range(thresholds, "threshold ", "%");
    if (!confidences.empty()) {
        parts.push_back(
            fmt::format("intervals at {:g}%{}", *confidences.begin(), confidences.size() > 1 ? " or more" : ""));
    }
    return join(parts, ", ");
}

bool passes_on_both_sides(const ComparisonRow& row) {
    return row.baseline.state == State::pass && row.candidate.state == State::pass;
}

template <class Condition> RowList own_rows_where(const ComparedPrograms& programs, Condition condition) {
    RowList rows;
    for (const ComparedProgram& program : programs) {
        for (const ComparisonRow& row : program.own) {
            if (!is_only_in_part_table(row) && condition(row)) {
                rows.push_back(&row);
            }
        }
    }
    return rows;
}

bool is_study_of_counters(const Comparison& comparison) {
    return comparison.context != nullptr && source_traits(*comparison.context).studies_overhead;
}

// The counters of every pair.
RowList overhead_rows(const ComparedPrograms& programs) {
    return own_rows_where(programs, [](const ComparisonRow& row) {
        return row.unit != units::ratio && row.unit != units::state && row.ratio;
    });
}

// Metrics by candidates.
Section geomeans_section(const Comparison& comparison) {
    std::vector<Heading> headings{{"metric"}};
    std::map<std::pair<int, std::string>, Row> by_metric;
    for (const auto& [variant, means] : comparison.geomeans) {
        for (const auto& [metric, mean] : means) {
            Row& row = by_metric[{prominence_of(metric), metric}];
            row.cells.resize(comparison.geomeans.size() + 1);
            row.cells.front() = metric;
            row.cells[headings.size()] = {comparison.overhead ? format_factor(mean) : format_change(mean), Tone::plain,
                                          mean};
        }
        headings.push_back({variant, Heading::Kind::ratio});
    }
    for (const ComparisonRow* row : topdown_rows_of(comparison.rows)) {
        by_metric.erase({prominence_of(row->metric.str()), row->metric.str()});
    }
    std::vector<Row> rows;
    rows.reserve(by_metric.size());
    for (auto& entry : by_metric) {
        rows.push_back(std::move(entry.second));
    }
    return {.title = "Geometric means over the benchmarks on both sides",
            .table = Table::of(std::move(headings), std::move(rows)),
            .detail = comparison.overhead};
}

Section geomean_section(const Comparison& comparison) {
    std::vector<Row> rows;
    std::map<std::string, double> means = comparison.geomean;
    for (const ComparisonRow& row : comparison.rows) {
        if (is_only_in_part_table(row) || is_lone_build_time(row)) {
            means.erase(row.metric.str());
        }
    }
    for (const ComparisonRow* row : topdown_rows_of(comparison.rows)) {
        means.erase(row->metric.str());
    }
    for (const auto& mean : means) {
        const std::string text = comparison.overhead ? format_factor(mean.second) : format_change(mean.second);
        rows.push_back({{mean.first, {text, Tone::plain, mean.second}}});
    }
    std::stable_sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) {
        return prominence_of(a.cells.front().text) < prominence_of(b.cells.front().text);
    });
    return {
        "Geometric means over the benchmarks on both sides",
        Table::of({{"metric"}, {comparison.overhead ? "factor" : "change", Heading::Kind::ratio}}, std::move(rows))};
}

void add_small_sections(Document& document, const Comparison& comparison, const ComparedPrograms& programs) {
    RowList rows = own_rows_where(programs, [](const auto& row) { return !passes_on_both_sides(row); });
    if (rows.empty()) {
        rows = own_rows_where(programs, [](const auto&) { return true; });
    }
    const auto names = programs.size() > 1 ? RowStyle::Names::variants : RowStyle::Names::none;
    Section behind_trees = rows_section(comparison, take_topdown_rows(rows), {names});
    behind_trees.title = topdown_rows_title;
    behind_trees.detail = true;
    document.sections.push_back(rows_section(comparison, std::move(rows), {names}));
    document.sections.back().table.split = programs.size() > 1;
    document.sections.push_back(std::move(behind_trees));
    ComparedPrograms functions_only;
    for (const ComparedProgram& program : programs) {
        functions_only.push_back({{}, program.functions});
    }
    add_finding_sections(document, comparison, functions_only);
}

void add_large_sections(Document& document, const Comparison& comparison, const ComparedPrograms& programs) {
    add_finding_sections(document, comparison, programs);
    if (comparison.overhead && is_study_of_counters(comparison)) {
        document.sections.push_back(rows_section(comparison, overhead_rows(programs), {}));
        document.sections.back().title = "Overhead";
        document.sections.back().digest = true;
    }
    document.sections.push_back(comparison.geomeans.empty() ? geomean_section(comparison)
                                                            : geomeans_section(comparison));
}

void add_every_row(Document& document, const Comparison& comparison, bool of_functions) {
    RowList rows;
    rows.reserve(comparison.rows.size());
    for (const ComparisonRow& row : comparison.rows) {
        if (row.key->is_function() == of_functions) {
            rows.push_back(&row);
        }
    }
    Section section = rows_section(comparison, std::move(rows), {});
    section.title = of_functions ? "Every function and metric" : "Every benchmark and metric";
    section.detail = true;
    section.table.split = !of_functions && (!comparison.study || comparison.study->by_name);
    document.sections.push_back(std::move(section));
}

} // namespace

Document view_of(const Comparison& comparison, const ReportOptions& options) {
    const ComparedPrograms programs = programs_of(comparison);
    const std::optional<SeriesKey> benchmark = common_benchmark(programs);
    Document document;
    document.title = (comparison.overhead ? "Overhead of " : "Comparison of ") +
                     (benchmark ? benchmark->title() : count_of(programs.size(), "benchmark"));
    const std::optional<OverheadGrid> grid = comparison.study ? std::optional<OverheadGrid>(comparison) : std::nullopt;
    if (grid && !benchmark && !grid->programs.empty()) {
        document.title =
            fmt::format("Overhead of {} on {}",
                        grid->tools.size() == 1 ? grid->tools.front() : count_of(grid->tools.size(), "tool"),
                        count_of(grid->programs.size(), "program"));
    }
    add_fact(document.facts, "baseline", comparison.baseline_name == "baseline" ? "" : comparison.baseline_name);
    add_fact(document.facts, "candidate", comparison.candidate_name == "candidate" ? "" : comparison.candidate_name);
    add_fact(document.facts, "figures",
             comparison.factors ? "each side's overhead, as a factor over its native run" : "");
    add_fact(document.facts, "judged on", method_of(comparison));
    if (comparison.context != nullptr) {
        add_context_facts(document.facts, *comparison.context);
    }

    if (grid) {
        add_overhead_sections(document, comparison, *grid);
    } else if (std::optional<Chart> chart = interval_chart(comparison, programs)) {
        document.sections.push_back({.charts = {std::move(*chart)}});
    }
    // One benchmark, with a few variants at most, is shown whole.
    const bool small = benchmark && programs.size() <= 4;
    (small ? add_small_sections : add_large_sections)(document, comparison, programs);
    if (comparison.culprits) {
        add_culprit_sections(document, *comparison.culprits);
    }
    add_topdown_sections(document, programs);
    add_part_sections(document, comparison, programs);
    add_timeline_sections(document, programs);
    add_call_tree_sections(document, comparison, options.details);
    add_function_sections(document, comparison, programs);
    add_comparison_charts(document, programs);
    if (!small || std::ranges::any_of(comparison.rows, is_only_in_part_table)) {
        add_every_row(document, comparison, false);
    }
    add_every_row(document, comparison, true);
    std::erase_if(document.sections,
                  [](const Section& section) { return section.table.size == 0 && section.charts.empty(); });

    document.notes = document_notes(comparison.notes, options.quiet, benchmark.value_or(SeriesKey{}));
    document.verdict = verdict_line(comparison, programs, grid ? &*grid : nullptr);
    return document;
}

} // namespace pmubench
