#include "analysis/io/import/checks.h"

#include "analysis/base/text_input.h"
#include "analysis/model/functions.h"
#include "analysis/model/metric_traits.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <set>

namespace pmubench {
namespace {

bool is_sound_summary(const Reported& summary) {
    const auto figures = {std::optional(summary.mean), summary.median, summary.min, summary.max};
    const auto spreads = {summary.stddev, summary.standard_error, std::optional(summary.multiplex)};
    return std::ranges::all_of(figures, [](auto figure) { return std::isfinite(figure.value_or(0)); }) &&
           std::ranges::all_of(spreads, [](auto spread) { return !spread || (std::isfinite(*spread) && spread >= 0); });
}

struct ImportedMetric {
    MetricInfo info;
    bool is_named_as_state = false;
};

// What is wrong with the column, if anything.
const char* fault_of_imported(const Column& column, const ImportedMetric& metric) {
    const MetricInfo& info = metric.info;
    constexpr const char* no_state = "is a state, so its values must be pass, fail or xfail";
    const bool holds_states = info.unit == units::state;
    if (holds_states ? bool(column.reported) : metric.is_named_as_state) {
        return no_state;
    }
    if (column.reported && !is_sound_summary(*column.reported)) {
        return "has a negative spread, or a figure that is too large";
    }
    double least = 0;
    if (const Reported* summary = column.reported ? &*column.reported : nullptr) {
        least = std::min({summary->mean, summary->median.value_or(0), summary->min.value_or(0)});
    }
    for (std::size_t run = 0; run < column.size(); ++run) {
        const double value = column[run].value();
        least = std::min(least, value);
        if (!std::isfinite(value)) {
            return "has a value that is too large";
        }
        if (holds_states && value != 0 && value != 1 && value != 2) {
            return no_state;
        }
    }
    return least < 0 && !can_be_negative(column.metric, info) ? "has a negative value, which it cannot have" : nullptr;
}

} // namespace

void check_metric_count(const SeriesKey& key, std::size_t metrics) {
    if (metrics > most_metrics_of_series) {
        throw Error(
            fmt::format("{} has more metrics than the limit of {}", excerpt(key.title()), most_metrics_of_series));
    }
}

void check_gap_count(const SeriesKey& key, std::size_t gaps) {
    if (gaps > most_gaps_of_file) {
        throw Error(fmt::format("with {}, more values than the limit of {} are in some runs and not in others",
                                excerpt(key.title()), most_gaps_of_file));
    }
}

void check_pooled_size(const std::vector<Result>& parts) {
    struct Extent {
        std::set<std::string> metrics;
        std::size_t runs = 0, values = 0;
    };
    std::map<SeriesKey, Extent> extents;
    for (const Result& part : parts) {
        for (const Series& series : FlatSeries(part)) {
            Extent& extent = extents[series.key];
            std::size_t runs = 1;
            for (const Column& column : series.columns) {
                extent.metrics.insert(column.metric);
                runs = std::max(runs, column.size());
            }
            for (const Column& column : series.columns) {
                extent.values += column.reported ? runs : column.size();
            }
            extent.runs += runs;
        }
    }
    std::size_t gaps = 0;
    for (const auto& [key, extent] : extents) {
        check_metric_count(key, extent.metrics.size());
        gaps += std::max(extent.metrics.size() * extent.runs, extent.values) - extent.values;
        check_gap_count(key, gaps);
    }
}

void check_imported(const Result& result) {
    std::map<std::string_view, ImportedMetric> described; // that takes longer than reading a column
    for (const Series& series : result.series) {
        check_metric_count(series.key, series.columns.size());
        for (const Column& column : series.columns) {
            if (column.metric.empty()) {
                throw Error(fmt::format("a metric of {} has no name", excerpt(series.key.title())));
            }
            const auto [metric, is_new] = described.try_emplace(column.metric);
            if (is_new) {
                metric->second = {result.info(column.metric), describe_metric(column.metric).unit == units::state};
            }
            if (const char* fault = fault_of_imported(column, metric->second)) {
                throw Error(fmt::format("{} of {} {}", excerpt(column.metric), excerpt(series.key.title()), fault));
            }
        }
    }
}

} // namespace pmubench
