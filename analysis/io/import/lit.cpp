// What llvm-lit -o writes for today's LLVM test-suite.
#include "analysis/base/text.h"
#include "analysis/io/import/builder.h"
#include "analysis/io/import/formats.h"
#include "analysis/io/import/json_documents.h"
#include "analysis/model/functions.h"

#include <algorithm>
#include <fmt/core.h>

namespace pmubench {
namespace {

constexpr JsonShape lit_shape{"tests", "code"};
// Google Benchmark's time for one iteration, which lit copies without its unit.
constexpr std::string_view lit_micro_time = "micro-time";

// "test-suite :: SingleSource/a.test" is SingleSource/a, as in the suite's older logs.
std::string lit_program_name(std::string_view name) {
    constexpr std::string_view separator = " :: ";
    constexpr std::string_view extension = ".test";
    if (const std::size_t at = name.find(separator); at != std::string_view::npos) {
        name.remove_prefix(at + separator.size());
    }
    name.remove_suffix(name.ends_with(extension) ? extension.size() : 0);
    return std::string(name);
}

struct LitTest {
    std::string name, code, hash;
    RunReadings readings;
    std::optional<double> elapsed;

    void read_field(std::string_view key, const JsonValue& value) {
        if (key == "name") {
            name = lit_program_name(value.text());
        } else if (key == "code") {
            code = lower_case(trim(value.text()));
        } else if (key == "elapsed" && !value.is_null()) {
            elapsed = value.type() == JsonValue::Type::string ? parse_number(value.text()) : value.number();
        } else if (key == "metrics" && !value.is_null()) {
            value.for_each_field([&](std::string_view metric, const JsonValue& field) { read_metric(metric, field); });
        }
    }

    void read_metric(std::string_view key, const JsonValue& value) {
        const bool is_time = key == "compile_time" || key == "link_time" || key == "exec_time";
        std::string metric(key);
        if (is_time) {
            std::replace(metric.begin(), metric.end(), '_', '-');
        }
        if (key == "hash" && value.type() == JsonValue::Type::string) {
            hash = value.text();
        } else if (is_time || value.type() == JsonValue::Type::number) {
            readings.emplace_back(metric, json_reading(value));
        }
    }

    void settle_times() {
        bool has_time = code == "nochange";
        for (auto& [metric, reading] : readings) {
            has_time = has_time || metric.ends_with("-time") || metric == "MicroBenchmarks";
            if (metric == "exec-time" && name.find(".test:") != std::string::npos) {
                metric = lit_micro_time;
            }
        }
        if (!has_time && elapsed && state() == State::pass) {
            readings.emplace_back(metrics::wall_time, Reading::of(*elapsed));
        }
    }

    std::optional<State> state() const {
        if (code == "pass" || code == "flakypass" || code == "xpass" || code == "nochange") {
            return State::pass;
        }
        if (code == "fail" || code == "noexe" || code == "unresolved" || code == "timeout") {
            return State::fail;
        }
        return code == "xfail" ? std::optional(State::xfail) : std::nullopt;
    }
};

MetricInfo describe_lit_metric(std::string_view name) {
    if (name == "compile-time" || name == "link-time" || name == "exec-time") {
        return gated_time(name);
    }
    if (name == lit_micro_time) {
        return {.gated = true, .drifts = true, .never_zero = true, .per_iteration = true, .self_reported = true};
    }
    const bool is_size = name == "size" || name.starts_with("size.");
    MetricInfo info = describe_figure(name, is_size ? units::bytes : "");
    info.exact = is_size;
    if (name == "score") {
        info = {.better = Better::higher};
    }
    return info;
}

void add_lit_test(const JsonValue& value, ResultBuilder& builder) {
    LitTest test;
    value.for_each_field([&](std::string_view key, const JsonValue& field) { test.read_field(key, field); });
    if (test.code == "unsupported" || test.code == "skipped" || test.code == "excluded") {
        return;
    }
    const auto state = test.state();
    if (test.name.empty() || !state) {
        throw value.error(test.name.empty() ? "a test has no name"
                                            : fmt::format("{} is no result code of lit", excerpt(test.code)));
    }
    test.settle_times();
    const bool built = test.code != "noexe";
    Series& series = builder.series({test.name});
    series.column(metrics::compile_status).add(Reading::of(built ? State::pass : State::fail));
    series.column(metrics::exec_status).add(Reading::of(*state));
    for (const auto& [metric, reading] : test.readings) {
        const bool comes_from_run = metric == "exec-time" || metric == "score" || metric == lit_micro_time;
        const bool counts = built && (*state == State::pass || !comes_from_run);
        builder.describe(metric, describe_lit_metric(metric));
        builder.column(series, metric).add(counts ? reading : Reading::absent(Missing::failed));
    }
    if (!test.hash.empty()) {
        series.details[hash_detail] = test.hash;
    }
    if (test.code == "nochange") {
        add_once(builder.result.notes,
                 {"not-rerun", "lit did not run the tests whose executable was unchanged (NOCHANGE), so they have no "
                               "times; run lit without --param previous=FILE to measure them"});
    }
}

std::vector<Result> read_lit(TextInput& input, const ReadOptions&) {
    ResultBuilder builder;
    read_json_documents(input, lit_shape, [&](const JsonValue& document) {
        document.for_each_field([&](std::string_view key, const JsonValue& list) {
            if (key == lit_shape.list) {
                list.for_each_element([&](const JsonValue& test) { add_lit_test(test, builder); });
            }
        });
    });
    return builder.finish();
}

} // namespace

InputFormat lit_format() {
    return {"lit", [](std::string_view, std::string_view ahead) { return lit_shape.starts(ahead); }, read_lit};
}

} // namespace pmubench
