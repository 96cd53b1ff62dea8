// What hyperfine --export-json writes.
#include "analysis/io/import/builder.h"
#include "analysis/io/import/formats.h"
#include "analysis/io/import/json_documents.h"

#include <algorithm>
#include <fmt/core.h>

namespace pmubench {
namespace {

constexpr JsonShape hyperfine_shape{"results", "command"};

struct HyperfineEntry {
    using List = std::vector<std::optional<double>>;

    SeriesKey key;
    std::map<std::string, std::optional<double>, std::less<>> figures;
    List times, exit_codes, memory;

    void read_field(std::string_view name, const JsonValue& value) {
        if (name == "command") {
            key.benchmark = value.text();
        } else if (value.is_null()) {
            return;
        } else if (name == "times" || name == "exit_codes" || name == "memory_usage_byte") {
            List& list = name == "times" ? times : name == "exit_codes" ? exit_codes : memory;
            value.for_each_element([&](const JsonValue& element) { list.push_back(number_or_null(element)); });
        } else if (name == "parameters") {
            value.for_each_field([&](std::string_view label, const JsonValue& text) { add_label(label, text); });
        } else if (name == "parameter") { // before hyperfine 1.11
            add_label(name, value);
        } else if (name == "mean" || name == "stddev" || name == "median" || name == "min" || name == "max" ||
                   name == "user" || name == "system") {
            figures.emplace(name, value.number());
        }
    }

    void add_label(std::string_view name, const JsonValue& value) {
        key.labels.emplace(parameter_label(name), value.type() == JsonValue::Type::number
                                                      ? fmt::format("{}", value.number())
                                                      : std::string(value.text()));
    }
};

Reading hyperfine_reading(const std::optional<double>& value) {
    return value ? Reading::of(*value) : Reading::absent(Missing::undefined);
}

void add_hyperfine_runs(const HyperfineEntry& entry, ResultBuilder& builder, Series& series) {
    for (std::size_t run = 0; run < std::max(entry.times.size(), entry.exit_codes.size()); ++run) {
        if (const auto code = run < entry.exit_codes.size() ? entry.exit_codes[run] : 0; code != 0) {
            builder.add_failed_run(series,
                                   code ? fmt::format("exited with status {}", *code) : "was ended by a signal");
            continue;
        }
        RunReadings readings;
        if (run < entry.times.size()) {
            readings.emplace_back(metrics::wall_time, hyperfine_reading(entry.times[run]));
        }
        if (run < entry.memory.size()) {
            readings.emplace_back(metrics::max_rss, hyperfine_reading(entry.memory[run]));
        }
        builder.add_run(series, readings);
    }
}

// hyperfine's own figures take in failed runs too, so they are of use only when there were none.
void add_hyperfine_summary(Series& series, const char* metric, std::optional<double> mean, Reported summary) {
    if (!mean || series.find(metric) != nullptr) {
        return;
    }
    if (series.failures.empty()) {
        summary.mean = *mean;
        series.column(metric).reported = summary;
    } else {
        series.column(metric).add(Reading::absent(Missing::failed));
    }
}

Result read_hyperfine_entry(const JsonValue& value) {
    HyperfineEntry entry;
    value.for_each_field([&](std::string_view name, const JsonValue& field) { entry.read_field(name, field); });
    auto& figures = entry.figures;
    if (entry.key.benchmark.empty() || (entry.times.empty() && !figures["mean"])) {
        throw value.error("a result needs a command, and times or a mean");
    }
    ResultBuilder builder;
    Series& series = builder.series(entry.key);
    add_hyperfine_runs(entry, builder, series);
    const std::size_t runs = std::max(entry.times.size(), entry.exit_codes.size());
    const auto n = runs > 0 ? std::optional(runs) : std::nullopt;
    add_hyperfine_summary(series, metrics::wall_time, figures["mean"],
                          {.n = n,
                           .stddev = figures["stddev"],
                           .median = figures["median"],
                           .min = figures["min"],
                           .max = figures["max"]});
    add_hyperfine_summary(series, metrics::user_time, figures["user"], {.n = n});
    add_hyperfine_summary(series, metrics::system_time, figures["system"], {.n = n});
    return std::move(builder.result);
}

std::vector<Result> read_hyperfine(TextInput& input, const ReadOptions&) {
    std::vector<Result> parts;
    read_json_documents(input, hyperfine_shape, [&](const JsonValue& document) {
        document.for_each_field([&](std::string_view name, const JsonValue& list) {
            if (name == hyperfine_shape.list) {
                list.for_each_element([&](const JsonValue& entry) { parts.push_back(read_hyperfine_entry(entry)); });
            }
        });
    });
    return as_one_result(std::move(parts));
}

} // namespace

InputFormat hyperfine_format() {
    return {"hyperfine", [](std::string_view, std::string_view ahead) { return hyperfine_shape.starts(ahead); },
            read_hyperfine};
}

} // namespace pmubench
