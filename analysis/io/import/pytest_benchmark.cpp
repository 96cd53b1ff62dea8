// What pytest-benchmark writes with --benchmark-json or --benchmark-save.
#include "analysis/io/import/builder.h"
#include "analysis/io/import/formats.h"
#include "analysis/io/import/json_documents.h"

namespace pmubench {
namespace {

constexpr JsonShape pytest_shape{"benchmarks", "stats"};

// The rounds share one process, so they are one run. Their mean sees a slowdown of any round. Their least is blind to
// that, but stays steady where a neighbour takes the core for part of each run.
void add_pytest_benchmark(const JsonValue& entry, ResultBuilder& builder) {
    std::string name;
    std::optional<Reading> mean, least;
    double rounds = 0;
    double iterations = 1; // in each round
    entry.for_each_field([&](std::string_view key, const JsonValue& value) {
        if (key == "fullname" || (key == "name" && name.empty())) {
            name = value.text();
        } else if (key == "stats") {
            value.for_each_field([&](std::string_view figure, const JsonValue& number) {
                if (figure == "mean" || figure == "min") {
                    (figure == "mean" ? mean : least) = json_reading(number);
                } else if (figure == "rounds" || figure == "iterations") {
                    (figure == "rounds" ? rounds : iterations) = number_or_null(number).value_or(0);
                }
            });
        }
    });
    if (name.empty() || !mean) {
        throw entry.error("a benchmark needs a name, and stats with a mean");
    }
    Series& series = builder.series({name});
    RunReadings times{{metrics::wall_time, *mean}};
    if (least) {
        times.emplace_back(metrics::fastest_round, *least);
    }
    builder.add_run(series, times);
    state_rounds(series, rounds, iterations);
}

void read_pytest_context(std::string_view key, const JsonValue& value, Context& context) {
    if (key == "datetime" && value.type() == JsonValue::Type::string) {
        read_context_time(value.text(), context);
    } else if ((key == "commit_info" || key == "machine_info" || key == "cpu") &&
               value.type() == JsonValue::Type::object) {
        value.for_each_field([&](std::string_view name, const JsonValue& fact) {
            if (name == "cpu" && key != name) {
                read_pytest_context(name, fact, context);
            } else if (fact.type() == JsonValue::Type::string) {
                const std::string_view text = fact.text();
                if (text == "unknown" || text == "unversioned") {
                    return;
                }
                if (name == "id" || name == "node") {
                    (name == "id" ? context.commit : context.host) = text;
                } else if (name == "brand" || name == "brand_raw") {
                    context.machine = context.cpu = text;
                }
            }
        });
    }
}

std::vector<Result> read_pytest_benchmark(TextInput& input, const ReadOptions&) {
    std::vector<Result> parts;
    read_json_documents(input, pytest_shape, [&](const JsonValue& document) {
        ResultBuilder builder;
        for (const char* time : {metrics::wall_time, metrics::fastest_round}) {
            builder.describe(time, harness_figure(time));
        }
        document.for_each_field([&](std::string_view key, const JsonValue& value) {
            if (key == pytest_shape.list) {
                value.for_each_element([&](const JsonValue& entry) { add_pytest_benchmark(entry, builder); });
            } else {
                read_pytest_context(key, value, builder.result.context);
            }
        });
        parts.push_back(std::move(builder.result));
    });
    return as_one_result(std::move(parts));
}

} // namespace

InputFormat pytest_benchmark_format() {
    return {"pytest-benchmark", [](std::string_view, std::string_view ahead) { return pytest_shape.starts(ahead); },
            read_pytest_benchmark};
}

} // namespace pmubench
