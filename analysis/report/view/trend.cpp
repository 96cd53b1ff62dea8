#include "analysis/base/timestamp.h"
#include "analysis/report/document/numbers.h"
#include "analysis/report/view/parts.h"
#include "analysis/report/view/views.h"
#include "analysis/stats/statistics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pmubench {
namespace {

using TrendRows = std::vector<const TrendRow*>;

std::string date_of(const TrendNight& night) {
    const std::string time = format_time(night.time);
    return time.substr(0, time.find('T'));
}

const TrendNight& night_at(const Trend& trend, const TrendRow& row, std::size_t point) {
    return trend.nights[row.points[point].night];
}

// "before..after", as git names the commits that may have made the change.
std::string commits_around(const Trend& trend, const TrendRow& row, const TrendChange& change) {
    const std::string after = short_commit(night_at(trend, row, change.point).commit);
    const std::string before = change.point > 0 ? short_commit(night_at(trend, row, change.point - 1).commit) : "";
    return before.empty() || after.empty() ? after : before + ".." + after;
}

std::vector<double> values_between(const TrendRow& row, std::size_t first, std::size_t end) {
    std::vector<double> values;
    for (std::size_t point = first; point < end; ++point) {
        values.push_back(row.points[point].value);
    }
    return values;
}

// The median of the points before the change with this index, and since the one before it.
std::optional<double> level_before(const TrendRow& row, std::size_t change) {
    const std::size_t first = change > 0 ? row.changes[change - 1].point : 0;
    const std::size_t end = change < row.changes.size() ? row.changes[change].point : row.points.size();
    return first < end ? std::optional(median_of(values_between(row, first, end))) : std::nullopt;
}

Section changes_section(const Trend& trend) {
    using Kind = Heading::Kind;
    using Item = std::pair<const TrendRow*, std::size_t>;
    std::vector<Item> changes;
    for (const TrendRow& row : trend.rows) {
        for (std::size_t index = 0; index < row.changes.size(); ++index) {
            changes.emplace_back(&row, index);
        }
    }
    const auto time_of = [&](const Item& item) {
        return night_at(trend, *item.first, item.first->changes[item.second].point).time;
    };
    std::stable_sort(changes.begin(), changes.end(),
                     [&](const auto& a, const auto& b) { return time_of(a) > time_of(b); });
    const auto make_row = [&trend](const Item& item) {
        const TrendRow& row = *item.first;
        const TrendChange& change = row.changes[item.second];
        const std::string_view unit = display_unit(row);
        const Tone tone = tone_of(change.verdict);
        return Row{{row.key.title(), row.metric, date_of(night_at(trend, row, change.point)),
                    commits_around(trend, row, change), quantity_cell(level_before(row, item.second), unit),
                    quantity_cell(level_before(row, item.second + 1), unit),
                    Cell(change.ratio ? format_change(*change.ratio) : "", tone, change.ratio),
                    Cell(std::string(name_of(change.verdict)), tone)}};
    };
    Section section{"Changes, the newest first", table_over({{"benchmark"},
                                                             {"metric"},
                                                             {"date", Kind::word},
                                                             {"commits", Kind::word},
                                                             {"before", Kind::figure, true},
                                                             {"after", Kind::figure, true},
                                                             {"change", Kind::ratio},
                                                             {"verdict", Kind::word}},
                                                            std::move(changes), make_row)};
    section.table.grouped = true;
    section.table.brief = 50;
    return section;
}

Row level_row(const TrendRow& row) {
    const std::size_t count = row.points.size(), width = std::min<std::size_t>(count, 24);
    std::vector<std::optional<double>> sketch;
    for (std::size_t i = 0; i < width; ++i) {
        sketch.emplace_back(median_of(values_between(row, i * count / width, (i + 1) * count / width)));
    }
    const std::size_t since = row.changes.empty() ? 0 : row.changes.back().point;
    const std::optional<double> level = level_before(row, row.changes.size());
    const std::string_view unit = display_unit(row);
    return {{row.key.title(), row.metric, sketch_cell(sketch), count_cell(count), quantity_cell(level, unit),
             level ? spread_cell(level, moments_of(values_between(row, since, count)).stddev) : Cell(),
             count > 0 ? quantity_cell(row.points.back().value, unit) : Cell(),
             row.changes.empty() ? Cell() : count_cell(row.changes.size())}};
}

Section levels_section(const Trend& trend) {
    using Kind = Heading::Kind;
    Section section{"Levels since the last change"};
    section.table = {{{"benchmark"},
                      {"metric"},
                      {"history", Kind::sketch},
                      {"n", Kind::figure},
                      {"level", Kind::figure},
                      {"±σ", Kind::spread},
                      {"latest", Kind::figure},
                      {"changes", Kind::figure}},
                     trend.rows.size(),
                     [&trend](std::size_t index) { return level_row(trend.rows[index]); },
                     true,
                     30};
    return section;
}

Chart history_chart(const Trend& trend, const TrendRow& row) {
    CurveChart chart{false, std::string(display_unit(row))};
    chart.curves.emplace_back();
    for (std::size_t point = 0; point < row.points.size(); ++point) {
        const TrendNight& night = night_at(trend, row, point);
        chart.positions.push_back({static_cast<double>(point), date_of(night), short_commit(night.commit)});
        chart.curves.back().values.emplace_back(row.points[point].value);
    }
    for (const TrendChange& change : row.changes) {
        chart.marks.push_back(
            {change.point,
             fmt::format("{} {}{} {}", chart.positions[change.point].label, name_of(change.verdict),
                         change.ratio ? " " + format_change(*change.ratio) : "", commits_around(trend, row, change)),
             tone_of(change.verdict)});
    }
    return {row.key.title() + ": " + row.metric, std::move(chart)};
}

// The series with the largest changes, and then the most prominent of the steady ones.
Section history_charts(const Trend& trend) {
    TrendRows rows;
    for (const TrendRow& row : trend.rows) {
        if (row.points.size() > 1) {
            rows.push_back(&row);
        }
    }
    const auto rank = [](const TrendRow* row) {
        double largest = 0;
        for (const TrendChange& change : row->changes) {
            largest = std::max(largest, change.ratio.value_or(0) > 0 ? std::abs(std::log(*change.ratio)) : HUGE_VAL);
        }
        return std::pair(largest, -prominence_of(row->metric));
    };
    std::stable_sort(rows.begin(), rows.end(), [&](const auto* a, const auto* b) { return rank(a) > rank(b); });
    Section section;
    for (std::size_t i = 0; i < std::min(rows.size(), most_charts); ++i) {
        section.charts.push_back(history_chart(trend, *rows[i]));
    }
    return section;
}

Cell trend_verdict(const Trend& trend) {
    std::map<Verdict, std::size_t> counts;
    std::size_t changes = 0, changed_series = 0;
    for (const TrendRow& row : trend.rows) {
        changes += row.changes.size();
        changed_series += row.changes.empty() ? 0 : 1;
        for (const TrendChange& change : row.changes) {
            ++counts[change.verdict];
        }
    }
    const std::string all = format_count(trend.rows.size()) + " series";
    if (changes == 0) {
        return {"No change of level in " + all, Tone::good};
    }
    const std::size_t worse = counts[Verdict::regressed] + counts[Verdict::suspect];
    return {fmt::format("{} of level in {} of {}: {} for the worse, {} for the better", count_of(changes, "change"),
                        format_count(changed_series), all, format_count(worse),
                        format_count(counts[Verdict::improved])),
            worse > 0 ? Tone::warning : Tone::good};
}

} // namespace

Document view_of(const Trend& trend, const ReportOptions& options) {
    Document document;
    document.title = "Trend over " + count_of(trend.nights.size(), "result");
    if (!trend.nights.empty()) {
        const auto range = std::minmax_element(trend.nights.begin(), trend.nights.end(),
                                               [](const auto& a, const auto& b) { return a.time < b.time; });
        document.title += ", " + date_of(*range.first) + " to " + date_of(*range.second);
    }
    for (Section& section : std::vector{changes_section(trend), history_charts(trend), levels_section(trend)}) {
        if (section.table.size > 0 || !section.charts.empty()) {
            document.sections.push_back(std::move(section));
        }
    }
    document.notes = document_notes(trend.notes, options.quiet);
    document.verdict = trend_verdict(trend);
    return document;
}

} // namespace pmubench
