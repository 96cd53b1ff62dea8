#include "analysis/io/stored_series.h"

#include "analysis/base/text.h"
#include "analysis/io/import/checks.h"
#include "analysis/io/result_names.h"
#include "analysis/io/stored_stacks.h"
#include "analysis/io/stored_timelines.h"
#include "analysis/io/stored_values.h"

#include <algorithm>

namespace pmubench {
namespace {

Failure stored_failure(const JsonValue& object) {
    Failure failure;
    object.for_each_field([&](std::string_view key, const JsonValue& value) {
        if (key == "run") {
            failure.run = value.whole_number();
        } else if (key == "cause") {
            failure.cause = value.text();
        } else if (key == "output") {
            failure.output = value.text();
        }
    });
    return failure;
}

Reported stored_summary(const JsonValue& object) {
    Reported reported;
    bool has_mean = false;
    object.for_each_field([&](std::string_view key, const JsonValue& value) {
        if (value.is_null()) {
            return;
        }
        if (key == "n") {
            reported.n = value.whole_number();
        } else if (key == "mean") {
            reported.mean = value.number();
            has_mean = true;
        } else if (key == "multiplex") {
            reported.multiplex = std::min(stored_magnitude(value), 1.0);
        }
        for (const auto& field : result_names::reported_fields) {
            if (key == field.name) {
                reported.*field.member =
                    key == "stddev" || key == "standard_error" ? stored_magnitude(value) : value.number();
            }
        }
    });
    if (!has_mean || reported.n == 0) {
        throw object.error("a reported summary needs a mean, of at least one run");
    }
    return reported;
}

void append_whole_numbers(const JsonValue& list, std::vector<std::uint64_t>& numbers) {
    list.for_each_element([&](const JsonValue& number) { numbers.push_back(number.whole_number()); });
}

void check_stored_columns(const Series& series, const JsonValue& object) {
    if (series.columns.size() > most_metrics_of_series) {
        throw object.error(fmt::format("a series has more metrics than the limit of {}", most_metrics_of_series));
    }
    std::vector<std::string_view> metrics(series.columns.size());
    std::ranges::transform(series.columns, metrics.begin(), &Column::metric);
    std::ranges::sort(metrics);
    if (const auto twice = std::ranges::adjacent_find(metrics); twice != metrics.end()) {
        throw object.error(fmt::format("a series has two columns of '{:.60}'", *twice));
    }
    const Column* states = series.layouts.empty() ? nullptr : series.find(metrics::exec_status);
    if (states != nullptr && states->size() != series.layouts.size()) {
        throw object.error(
            fmt::format("a series has {} runs, but the layouts of {}", states->size(), series.layouts.size()));
    }
}

// The cycles of two sides are multiplied when their runs are paired.
std::size_t stored_rotation(const JsonValue& value) {
    const std::uint64_t runs = value.whole_number();
    if (runs > UINT32_MAX) {
        throw value.error("no rotation has so many runs");
    }
    return std::max<std::size_t>(runs, 1);
}

} // namespace

Series StoredSeriesReader::read(const JsonValue& object) {
    Series series;
    StoredTimelines timelines;
    object.for_each_field([&](std::string_view key, const JsonValue& value) {
        if (key == "benchmark") {
            series.key.benchmark = value.text();
        } else if (key == "labels") {
            series.key.labels = stored_labels(value);
        } else if (key == "details") {
            series.details = stored_labels(value);
        } else if (key == "rotation") {
            series.rotation = stored_rotation(value);
        } else if (key == "order") {
            append_whole_numbers(value, series.order);
        } else if (key == "layouts") {
            append_whole_numbers(value, series.layouts);
        } else if (key == "stacks") {
            series.profile.stacks = read_stored_stacks(value);
        } else if (key == "timelines") {
            timelines.read(value);
        } else if (key == "failures") {
            value.for_each_element([&](const JsonValue& item) { series.failures.push_back(stored_failure(item)); });
        } else if (key == "columns") {
            value.for_each_element([&](const JsonValue& item) { series.columns.push_back(read_column(item)); });
        }
    });
    check_stored_columns(series, object);
    timelines.move_into(series, object);
    for (Column& column : series.columns) {
        const auto detail = series.details.extract(result_names::ratio_detail + column.metric);
        if (const auto ratio = detail ? parse_number(detail.mapped()) : std::nullopt; ratio >= 0.0) {
            column.stated_ratio = *ratio;
        }
    }
    series.columns.shrink_to_fit();
    return series;
}

Column StoredSeriesReader::read_column(const JsonValue& object) {
    Column column("");
    readings_.clear();
    enabled_.clear();
    running_.clear();
    other_set_.clear();
    has_numbers_ = has_states_ = false;
    object.for_each_field([&](std::string_view key, const JsonValue& value) { read_field(column, key, value); });
    if (column.metric.empty()) {
        throw object.error("a column names no metric");
    }
    if (enabled_.size() != running_.size() || (!enabled_.empty() && enabled_.size() != readings_.size())) {
        throw object.error("'raw', 'enabled_ns' and 'running_ns' must have one entry for each run");
    }
    if (column.reported && !readings_.empty()) {
        throw object.error("a column holds either 'raw' or 'reported', not both");
    }
    for (const std::uint64_t run : other_set_) {
        if (run == 0 || run > readings_.size() || readings_[run - 1].missing != Missing::not_counted) {
            throw object.error("'other_set' must list runs, from 1 and each once, that are 'not-counted' in 'raw'");
        }
        readings_[run - 1].missing = Missing::other_set;
    }
    column.reserve(readings_.size());
    for (std::size_t run = 0; run < readings_.size(); ++run) {
        const Reading& reading = readings_[run];
        if (enabled_.empty()) {
            column.add(reading);
        } else if (reading.present() && enabled_[run] > 0) {
            column.add(Reading::counted(reading.raw, enabled_[run], running_[run]));
        } else {
            column.add({reading.raw, enabled_[run], running_[run], reading.missing});
        }
    }
    Content& content = contents_[column.metric];
    content.numbers = content.numbers || has_numbers_ || column.reported;
    content.states = content.states || has_states_;
    return column;
}

void StoredSeriesReader::check_against_descriptions(const Result& result, const JsonValue& document) const {
    for (const auto& [metric, content] : contents_) {
        const MetricInfo info = result.info(metric);
        const bool is_state = info.unit == units::state;
        const char* fault = nullptr;
        if (!info.formula.empty()) {
            fault = "has a formula, so it cannot have a column";
        } else if (is_state ? content.numbers : describe_metric(metric).unit == units::state) {
            fault = "is a state, so its values must be pass, fail or xfail";
        } else if (!is_state && content.states) {
            fault = "is no state, so its values cannot be pass, fail or xfail; a run that failed is 'failed'";
        }
        if (fault != nullptr) {
            throw document.error(fmt::format("'{:.60}' {}", metric, fault));
        }
    }
}

void StoredSeriesReader::read_field(Column& column, std::string_view key, const JsonValue& value) {
    if (key == "metric") {
        column.metric = value.text();
    } else if (key == "raw") {
        value.for_each_element([&](const JsonValue& entry) { readings_.push_back(read_reading(entry)); });
    } else if (key == "enabled_ns") {
        append_whole_numbers(value, enabled_);
    } else if (key == "running_ns") {
        append_whole_numbers(value, running_);
    } else if (key == "other_set") {
        append_whole_numbers(value, other_set_);
    } else if (key == "reported") {
        column.reported = stored_summary(value);
    } else if (key == "sample_weight") {
        column.sample_weight = stored_magnitude(value);
    }
}

Reading StoredSeriesReader::read_reading(const JsonValue& entry) {
    if (entry.type() != JsonValue::Type::string) {
        has_numbers_ = true;
        return Reading::of(entry.number());
    }
    const Reading reading = stored_word<Reading>(entry, [](std::string_view word) -> std::optional<Reading> {
        if (const auto state = parse_state(word)) {
            return Reading::of(*state);
        }
        const auto missing = parse_missing(word);
        return missing ? std::optional(Reading::absent(*missing)) : std::nullopt;
    });
    has_states_ = has_states_ || reading.present();
    return reading;
}

} // namespace pmubench
