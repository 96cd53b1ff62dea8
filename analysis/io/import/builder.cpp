#include "analysis/io/import/builder.h"

#include "analysis/base/text.h"
#include "analysis/base/timestamp.h"
#include "analysis/io/import/checks.h"
#include "analysis/stats/merge.h"

#include <fmt/core.h>

namespace pmubench {

Series& ResultBuilder::series(const SeriesKey& key) {
    if (result.series.empty() || result.series[last_series_].key != key) {
        last_series_ = series_index_.find_or_expect(key, result.series);
        if (last_series_ == result.series.size()) {
            // Most series have the columns of the one before, and room for more would be wasted on each.
            const std::size_t columns = result.series.empty() ? 0 : result.series.back().columns.size();
            result.series.emplace_back().key = key;
            result.series.back().columns.reserve(columns);
        }
    }
    return result.series[last_series_];
}

Column& ResultBuilder::column(Series& series, std::string_view metric) {
    constexpr std::size_t few_columns = 64;
    if (series.columns.size() < few_columns) {
        return series.column(metric);
    }
    auto& index = column_index_[static_cast<std::size_t>(&series - result.series.data())];
    for (std::size_t i = index.size(); i < series.columns.size(); ++i) {
        index.emplace(series.columns[i].metric, i);
    }
    const auto found = index.find(metric);
    return found != index.end() ? series.columns[found->second] : series.columns.emplace_back(std::string(metric));
}

void ResultBuilder::add_run(Series& series, const RunReadings& readings, State state) {
    append_run(series, readings, state, [&](std::size_t gaps) { count_gaps(series, gaps); });
}

void ResultBuilder::count_gaps(const Series& series, std::size_t gaps) {
    check_gap_count(series.key, gaps_ += gaps);
}

void ResultBuilder::add_harness_time(Series& series, const Reading& time) {
    if (!result.metrics.contains(metrics::wall_time)) {
        describe(metrics::wall_time, harness_figure(metrics::wall_time));
    }
    add_run(series, {{metrics::wall_time, time}});
}

void ResultBuilder::add_failure_of_whole_run(const SeriesKey& key, std::string_view cause) {
    series(key).details[whole_run_detail] = "true";
    add_failed_run(series(key), cause);
}

void ResultBuilder::add_failed_run(Series& series, std::string_view cause) {
    add_run(series, {}, State::fail);
    const std::size_t run = column(series, metrics::exec_status).size();
    series.failures.push_back({run, fmt::format("run {} {}", run, cause)});
}

void ResultBuilder::describe(std::string_view metric, const MetricInfo& info) {
    if (!result.metrics.contains(metric)) {
        result.metrics.emplace(metric, info);
    }
}

std::vector<Result> ResultBuilder::finish() {
    std::vector<Result> results;
    results.push_back(std::move(result));
    return results;
}

std::vector<Result> as_one_result(std::vector<Result> parts) {
    if (parts.size() < 2) {
        return parts;
    }
    check_pooled_size(parts);
    std::vector<Result> results;
    results.push_back(merge(std::move(parts)));
    return results;
}

std::string parameter_label(std::string_view name) {
    return fmt::format("{}{}", is_reserved_label(name) ? "parameter-" : "", name);
}

Note cut_short_note(const SeriesKey& key, std::string_view sign) {
    return note_on(key, "cut-short",
                   fmt::format("{}, so the file may be cut short; give it whole, just as it was written", sign));
}

void read_context_time(std::string_view text, Context& context) {
    try {
        context.time = parse_time(text);
    } catch (const Error&) {
        context.details["date"] = text;
    }
}

void state_rounds(Series& series, double rounds, double iterations_of_each) {
    if (rounds >= 1 && iterations_of_each >= 1) {
        series.details[rounds_detail] = fmt::format("{:.0f}", rounds);
        series.details[iterations_detail] = fmt::format("{:.0f}", rounds * iterations_of_each);
    }
}

MetricInfo gated_time(std::string_view name) {
    MetricInfo info = describe_metric(name, units::seconds);
    info.gated = true;
    return info;
}

MetricInfo harness_figure(std::string_view name, std::string_view unit) {
    MetricInfo info = describe_figure(name, unit);
    info.self_reported = true;
    info.per_iteration = info.unit == units::seconds || name.ends_with("/op");
    return info;
}

} // namespace pmubench
