#include "analysis/report/document/numbers.h"
#include "analysis/report/view/parts.h"
#include "analysis/report/view/views.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace pmubench {
namespace {

using ScalingRows = std::vector<const ScalingRow*>;
constexpr std::size_t most_curves = 8;

std::string size_label(double x) {
    return x >= 0 && x < 1e15 && x == std::round(x) ? format_count(static_cast<std::size_t>(x))
                                                    : fmt::format("{:g}", x);
}

double peak_of(const ScalingRow& row) {
    double peak = 0;
    for (const ScalingPoint& point : row.points) {
        peak = std::max(peak, point.value.value_or(0));
    }
    return peak;
}

std::optional<ScalingPoint> point_at(const ScalingRow& row, double x) {
    const auto found = std::lower_bound(row.points.begin(), row.points.end(), x,
                                        [](const ScalingPoint& point, double wanted) { return point.x < wanted; });
    return found != row.points.end() && found->x == x ? std::optional(*found) : std::nullopt;
}

std::vector<double> sizes_in(const ScalingRows& rows) {
    std::set<double> sizes;
    for (const ScalingRow* row : rows) {
        for (const ScalingPoint& point : row->points) {
            sizes.insert(point.x);
        }
    }
    return {sizes.begin(), sizes.end()};
}

// A function goes by its own name where there is only one program.
std::string curve_name(const SeriesKey& key, bool one_program) {
    return one_program && key.is_function() ? function_title(key) : key.title();
}

// The rows of each metric, the most prominent metric and the largest values first.
std::vector<ScalingRows> rows_by_metric(const Scaling& scaling) {
    std::vector<ScalingRows> groups;
    std::map<std::string_view, std::size_t> places;
    for (const ScalingRow& row : scaling.rows) {
        const std::size_t place = places.try_emplace(row.metric, groups.size()).first->second;
        groups.resize(std::max(groups.size(), place + 1));
        groups[place].push_back(&row);
    }
    for (ScalingRows& rows : groups) {
        std::stable_sort(rows.begin(), rows.end(),
                         [](const auto* a, const auto* b) { return peak_of(*a) > peak_of(*b); });
    }
    std::stable_sort(groups.begin(), groups.end(), [](const auto& a, const auto& b) {
        return prominence_of(a.front()->metric) < prominence_of(b.front()->metric);
    });
    return groups;
}

Chart scaling_chart(const Scaling& scaling, ScalingRows rows, bool one_program) {
    const ScalingRow& first = *rows.front();
    const std::string top = rows.size() > 4 ? ", for the largest" : "";
    rows.resize(std::min(rows.size(), most_curves));
    CurveChart chart{true, std::string(display_unit(first)), scaling.parameter};
    for (const double x : sizes_in(rows)) {
        chart.positions.push_back({x, size_label(x)});
    }
    for (const ScalingRow* row : rows) {
        chart.curves.push_back({curve_name(row->key, one_program)});
        for (const auto& position : chart.positions) {
            chart.curves.back().values.push_back(point_at(*row, position.x).value_or(ScalingPoint{}).value);
        }
    }
    return {first.metric + " against " + scaling.parameter + top, std::move(chart)};
}

// The first, the last and evenly spaced ones between.
std::vector<double> some_sizes(const std::vector<double>& sizes, std::size_t most) {
    std::vector<double> chosen;
    const std::size_t count = std::min(sizes.size(), most);
    for (std::size_t i = 0; i < count; ++i) {
        chosen.push_back(sizes[count == 1 ? 0 : i * (sizes.size() - 1) / (count - 1)]);
    }
    return chosen;
}

Cell point_cell(const ScalingRow& row, const std::optional<ScalingPoint>& point) {
    return point && point->value ? quantity_cell(point->value, display_unit(row)) : Cell("–", Tone::faint);
}

Row growth_row(const ScalingRow& row, const std::string& name, const std::vector<double>& sizes) {
    Row cells{{name}};
    for (const double x : sizes) {
        const std::optional<ScalingPoint> point = point_at(row, x);
        cells.cells.push_back(point_cell(row, point));
        cells.cells.push_back(point ? spread_cell(point->value, point->stddev) : Cell());
    }
    double multiplex = 1;
    for (const ScalingPoint& point : row.points) {
        multiplex = std::min(multiplex, point.multiplex.value_or(1));
    }
    cells.cells.push_back(multiplex_cell(multiplex));
    const double exponent = std::round(row.exponent.value_or(0) * 100) / 100 + 0.0; // adding zero clears a minus sign
    cells.cells.push_back(row.exponent ? Cell(fmt::format("{:.2f}", exponent), Tone::strong, row.exponent) : Cell());
    return cells;
}

// The rows at a few sizes, named by their metrics or else by their series.
Table growth_table(ScalingRows rows, bool by_metric, bool one_program) {
    const auto has_spread = [](const ScalingRow* row) {
        return std::any_of(row->points.begin(), row->points.end(), [](const auto& point) { return point.stddev; });
    };
    const std::vector<double> sizes =
        some_sizes(sizes_in(rows), std::any_of(rows.begin(), rows.end(), has_spread) ? 3 : 5);
    std::vector<Heading> headings{{by_metric ? "metric" : rows.back()->key.is_function() ? "function" : "benchmark"}};
    for (const double x : sizes) {
        headings.insert(headings.end(), {{size_label(x), Heading::Kind::figure}, {"", Heading::Kind::spread}});
    }
    headings.insert(headings.end(), {{"counted", Heading::Kind::figure}, {"exponent", Heading::Kind::figure}});
    return table_over(std::move(headings), std::move(rows), [=](const ScalingRow* row) {
        return growth_row(*row, by_metric ? row->metric : curve_name(row->key, one_program), sizes);
    });
}

Section every_point_section(const Scaling& scaling) {
    using Kind = Heading::Kind;
    std::vector<std::pair<const ScalingRow*, const ScalingPoint*>> points;
    for (const ScalingRow& row : scaling.rows) {
        for (const ScalingPoint& point : row.points) {
            points.emplace_back(&row, &point);
        }
    }
    Section section{"Every point"};
    section.table =
        table_over({{"benchmark"},
                    {"metric"},
                    {scaling.parameter, Kind::figure},
                    {"value", Kind::figure},
                    {"±σ", Kind::spread},
                    {"counted", Kind::figure}},
                   std::move(points), [](const auto& item) {
                       const ScalingRow& row = *item.first;
                       const ScalingPoint& point = *item.second;
                       return Row{{row.key.title(), row.metric, Cell(size_label(point.x), Tone::plain, point.x),
                                   point_cell(row, point), spread_cell(point.value, point.stddev),
                                   multiplex_cell(point.multiplex)}};
                   });
    section.table.grouped = true;
    section.detail = true;
    return section;
}

} // namespace

Document view_of(const Scaling& scaling, const ReportOptions& options) {
    const std::vector<ScalingRows> groups = rows_by_metric(scaling);
    const auto all_rows = [&](auto condition) {
        return std::all_of(scaling.rows.begin(), scaling.rows.end(), condition);
    };
    const SeriesKey first = scaling.rows.empty() ? SeriesKey{} : scaling.rows.front().key;
    const bool one_series = all_rows([&](const ScalingRow& row) { return row.key == first; });
    const bool one_program =
        all_rows([&](const ScalingRow& row) { return program_key(row.key) == program_key(first); });

    Document document;
    const std::string subject = (one_series ? first : program_key(first)).title();
    document.title =
        "Scaling" + (one_program && !groups.empty() ? " of " + subject : "") + " with " + scaling.parameter;
    Section plots;
    ScalingRows lone_rows;
    for (std::size_t i = 0; i < groups.size(); ++i) {
        Section& section = one_series ? plots : document.sections.emplace_back();
        if (i < most_charts && peak_of(*groups[i].front()) > 0) {
            section.charts.push_back(scaling_chart(scaling, groups[i], one_program));
        }
        if (one_series) {
            lone_rows.push_back(groups[i].front());
        } else {
            section.title = groups[i].front()->metric;
            section.table = growth_table(groups[i], false, one_program);
            section.table.brief = 15;
            section.detail = i >= 4;
        }
    }
    if (!lone_rows.empty()) {
        plots.table = growth_table(std::move(lone_rows), true, true);
        document.sections.push_back(std::move(plots));
    }
    if (!groups.empty()) {
        add_fact(document.facts, "exponent", "k, where the metric grows as " + scaling.parameter + "^k");
        const bool some_folded = !one_series && groups.size() > 4;
        add_fact(document.facts, "metrics",
                 some_folded ? fmt::format("{}; choose with --select, or see all with --details", groups.size()) : "");
        document.sections.push_back(every_point_section(scaling));
    }
    document.notes = document_notes(scaling.notes, options.quiet);
    return document;
}

} // namespace pmubench
