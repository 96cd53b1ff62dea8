// What Google Benchmark writes with --benchmark_format=json or --benchmark_out.
#include "analysis/base/text.h"
#include "analysis/base/timestamp.h"
#include "analysis/io/import/builder.h"
#include "analysis/io/import/formats.h"
#include "analysis/io/import/json_documents.h"

#include <algorithm>
#include <array>
#include <fmt/core.h>
#include <set>

namespace pmubench {
namespace {

struct GoogleBenchmarkRow {
    std::string name, run_name, run_type, aggregate, time_unit = "ns", message;
    std::optional<double> iterations, repetitions;
    bool failed = false;
    RunReadings times, counters;

    void read_field(std::string_view key, const JsonValue& value) {
        static const std::set<std::string, std::less<>> bookkeeping = {
            "family_index", "per_family_instance_index", "repetition_index", "threads", "complexity_n", "label"};
        if (std::string* text = text_field(key)) {
            *text = value.text();
        } else if (key == "real_time" || key == "cpu_time") {
            times.emplace_back(key == "real_time" ? metrics::wall_time : metrics::cpu_time, json_reading(value));
        } else if (key == "iterations" || key == "repetitions") {
            (key == "iterations" ? iterations : repetitions) = number_or_null(value);
        } else if (key == "error_occurred" || key == "skipped") {
            failed = value.boolean() || failed;
        } else if (!bookkeeping.contains(key) && (value.type() == JsonValue::Type::number || value.is_null())) {
            counters.emplace_back(key, json_reading(value));
        }
    }

    std::string* text_field(std::string_view key) {
        const std::initializer_list<std::pair<std::string_view, std::string*>> fields = {
            {"name", &name},           {"run_name", &run_name},
            {"run_type", &run_type},   {"aggregate_name", &aggregate},
            {"time_unit", &time_unit}, {"error_message", &message},
            {"skip_message", &message}};
        const auto* found = std::find_if(fields.begin(), fields.end(), [&](const auto& f) { return f.first == key; });
        return found == fields.end() ? nullptr : found->second;
    }

    // Old files mark an aggregate only by the end of its name, and do not put the repetitions in `iterations`.
    void complete_names() {
        if (!aggregate.empty()) {
            repetitions = iterations;
        }
        for (const std::string_view ending : {"_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS"}) {
            if (run_type != "iteration" && name.ends_with(ending)) {
                aggregate = ending.substr(1);
                name.resize(name.size() - ending.size());
                break;
            }
        }
        if (!run_name.empty()) {
            name = run_name;
        }
    }
};

MetricInfo describe_google_counter(std::string_view name) {
    constexpr std::string_view rate = "_per_second";
    if (name.ends_with(rate)) {
        return harness_figure(name, fmt::format("{}/s", name.substr(0, name.size() - rate.size())));
    }
    const bool is_size = name == "max_bytes_used" || name == "total_allocated_bytes" || name == "net_heap_growth";
    return harness_figure(name, is_size ? units::bytes : "");
}

class GoogleBenchmarkReader {
  public:
    Result read(const JsonValue& document) {
        document.for_each_field([&](std::string_view key, const JsonValue& value) {
            if (key == "context") {
                value.for_each_field([&](std::string_view name, const JsonValue& fact) { read_context(name, fact); });
            } else if (key == "benchmarks") {
                value.for_each_element([&](const JsonValue& row) { read_row(row); });
            }
        });
        for (Series& series : builder_.result.series) {
            if (series.columns.empty()) {
                add_summaries(series);
            }
        }
        std::erase_if(builder_.result.series, [](const Series& series) { return series.columns.empty(); });
        return std::move(builder_.result);
    }

  private:
    void read_context(std::string_view key, const JsonValue& value) {
        Context& context = builder_.result.context;
        if (key == "host_name") {
            context.host = value.text();
        } else if (key == "date") {
            const std::string_view date = value.text();
            try {
                context.time = parse_time(date);
            } catch (const Error&) {
                context.details["date"] = date; // old versions follow the locale; the results are no less readable
            }
        }
    }

    void read_row(const JsonValue& value) {
        GoogleBenchmarkRow row;
        value.for_each_field([&](std::string_view key, const JsonValue& field) { row.read_field(key, field); });
        row.complete_names();
        const UnitScale scale = unit_scale(row.time_unit);
        if (row.name.empty() || scale.unit != units::seconds) {
            throw value.error(row.name.empty() ? "a benchmark has no name"
                                               : fmt::format("{} is no unit of time", excerpt(row.time_unit)));
        }
        if (row.failed) {
            builder_.add_failed_run(builder_.series({row.name}), "failed: " + row.message);
            return;
        }
        if (row.times.empty() && row.aggregate.empty()) {
            throw value.error(fmt::format("{} has neither real_time nor cpu_time", excerpt(row.name)));
        }
        if (row.times.empty() || row.aggregate == "BigO" || row.aggregate == "RMS") {
            return;
        }
        RunReadings readings = std::move(row.times);
        for (auto& time : readings) {
            time.second.raw = scale.apply(time.second.raw);
        }
        readings.insert(readings.end(), row.counters.begin(), row.counters.end());
        for (const auto& [metric, reading] : readings) {
            if (!builder_.result.metrics.contains(metric)) {
                builder_.describe(metric, describe_google_counter(metric));
            }
        }
        if (row.iterations == 0.0) {
            for (auto& reading : readings) {
                reading.second = Reading::absent(Missing::not_counted);
            }
        }
        Series& series = builder_.series({row.name});
        if (row.aggregate.empty()) {
            builder_.add_run(series, readings);
        } else {
            keep_aggregate(row, std::move(readings));
        }
    }

    void keep_aggregate(const GoogleBenchmarkRow& row, RunReadings readings) {
        Aggregates& kept = aggregates_[row.name];
        if (row.aggregate == "mean") {
            kept.means = std::move(readings);
            const double runs = row.repetitions.value_or(0);
            kept.runs = runs >= 1 && runs < 1e9 ? std::optional(static_cast<std::size_t>(runs)) : std::nullopt;
            return;
        }
        for (const auto& [metric, reading] : readings) {
            if (reading.present()) {
                kept.figures[{row.aggregate, metric}] = reading.raw;
            }
        }
    }

    // For a benchmark of which the file has no single repetitions.
    void add_summaries(Series& series) {
        Aggregates& kept = aggregates_[series.key.benchmark];
        if (!kept.means.empty()) {
            builder_.add_run(series, {});
        }
        for (const auto& mean : kept.means) {
            const auto figure = [&](const char* name) { return kept.figures[{name, mean.first}]; };
            Column& column = builder_.column(series, mean.first);
            if (column.size() > 0 || column.reported) {
                continue;
            }
            if (mean.second.present()) {
                column.reported = {mean.second.raw,  kept.runs,     figure("stddev"),
                                   figure("median"), figure("min"), figure("max")};
            } else {
                column.add(mean.second);
            }
        }
    }

    struct Aggregates {
        RunReadings means;
        std::optional<std::size_t> runs;
        std::map<std::pair<std::string, std::string>, std::optional<double>> figures; // by aggregate and metric
    };
    ResultBuilder builder_;
    std::map<std::string, Aggregates> aggregates_;
};

constexpr JsonShape google_benchmark_shape{"benchmarks", "name"};

// Other harnesses have a list of benchmarks with names too.
bool starts_google_benchmark(std::string_view, std::string_view ahead) {
    return google_benchmark_shape.starts(ahead) &&
           std::ranges::any_of(std::array{"real_time", "cpu_time", "run_type", "error_occurred", "skipped"},
                               [&](const char* key) {
                                   return JsonShape{"benchmarks", key}.starts(ahead);
                               });
}

std::vector<Result> read_google_benchmark(TextInput& input, const ReadOptions&) {
    std::vector<Result> parts;
    read_json_documents(input, google_benchmark_shape,
                        [&](const JsonValue& document) { parts.push_back(GoogleBenchmarkReader().read(document)); });
    return as_one_result(std::move(parts));
}

} // namespace

InputFormat google_benchmark_format() {
    return {sources::google_benchmark, starts_google_benchmark, read_google_benchmark};
}

} // namespace pmubench
