#include "analysis/base/enum_names.h"
#include "analysis/base/json_reader.h"
#include "analysis/base/timestamp.h"
#include "analysis/io/result_file.h"
#include "analysis/io/result_names.h"
#include "analysis/io/stored_series.h"
#include "analysis/io/stored_topdown.h"
#include "analysis/io/stored_values.h"
#include "analysis/model/functions.h"
#include "analysis/model/harness_details.h"
#include "analysis/model/metric_traits.h"

#include <fmt/core.h>

#include <algorithm>

// Unknown fields are passed over, so that a later release can add some without a new version.
namespace pmubench {
namespace {

std::int64_t stored_time(const JsonValue& value) {
    const std::string_view text = value.text();
    try {
        return parse_time(text);
    } catch (const Error& error) {
        throw value.error(error.what());
    }
}

Context stored_context(const JsonValue& object) {
    Context context;
    object.for_each_field([&](std::string_view key, const JsonValue& value) {
        if (key == "time") {
            context.time = stored_time(value);
        } else if (key == "details") {
            context.details = stored_labels(value);
        }
        for (const auto& field : result_names::context_fields) {
            if (key == field.name) {
                context.*field.member = value.text();
            }
        }
    });
    return context;
}

Design stored_design(const JsonValue& object) {
    Design design;
    object.for_each_field([&](std::string_view key, const JsonValue& value) {
        if (key == "kind") {
            design.kind = stored_word<Design::Kind>(
                value, [](std::string_view word) { return enum_named<Design::Kind>(result_names::designs, word); });
        } else if (key == "variants") {
            value.for_each_element([&](const JsonValue& name) { design.variants.emplace_back(name.text()); });
        } else if (key == "settings") {
            design.settings = stored_labels(value);
        }
    });
    if (design.kind != Design::Kind::single && design.variants.empty()) {
        throw object.error("the design names no variants");
    }
    return design;
}

MetricInfo stored_metric(std::string_view name, const JsonValue& object) {
    MetricInfo info = describe_metric(name);
    std::map<std::string_view, bool> traits;
    std::optional<double> smallest_change;
    Part part;
    object.for_each_field([&](std::string_view key, const JsonValue& value) {
        if (key == "unit") {
            info.unit = value.text();
        } else if (key == "better") {
            info.better = stored_word(value, parse_better);
        } else if (key == "gated") {
            info.gated = value.boolean();
        } else if (key == "exact") {
            info.exact = value.boolean();
        } else if (key == "share") {
            info.share = value.boolean();
        } else if (key == "formula") {
            info.formula = value.text();
        } else if (key == "part") {
            part.name = value.text();
            if (part.own_name(name) == name) {
                throw value.error(fmt::format("'{:.60}' is no metric of the part '{:.60}'", name, part.name));
            }
        } else if (key == "topdown") {
            info.topdown = stored_topdown_node(value);
        } else if (key == "part_kind") {
            part.kind = stored_word(value, parse_part_kind);
        } else if (key == "smallest_change") {
            smallest_change = stored_magnitude(value);
        }
        for (const auto& field : result_names::trait_fields) {
            if (key == field.name) {
                traits[field.name] = value.boolean();
            }
        }
    });
    if (!part.name.empty()) {
        info.part = part;
    }
    const MetricInfo implied = describe_metric(name, info.unit);
    for (const auto& field : result_names::trait_fields) {
        info.*field.member = traits.try_emplace(field.name, implied.*field.member).first->second;
    }
    info.smallest_change = smallest_change.value_or(implied.smallest_change);
    return info;
}

// Release 1.0.0 knew this series by its name.
void mark_whole_go_run(Result& result) {
    for (Series& series : result.series) {
        if (result.context.source == sources::go && series.key.benchmark == "go test") {
            series.details[whole_run_detail] = "true";
        }
    }
}

// Release 1.0.0 stored no traits, and knew the times of a harness by the format that they came from.
void complete_harness_times(Result& result) {
    if ((result.context.source != "go" && result.context.source != "google-benchmark") ||
        std::ranges::any_of(result.metrics, [](const auto& entry) { return entry.second.self_reported; })) {
        return;
    }
    for (const Series& series : result.series) {
        for (const Column& column : series.columns) {
            if (MetricInfo info = result.info(column.metric); info.unit == units::seconds) {
                info.per_iteration = info.self_reported = true;
                result.metrics[column.metric] = info;
            }
        }
    }
}

ThresholdRule stored_threshold(const JsonValue& object) {
    ThresholdRule rule;
    bool has_change = false;
    object.for_each_field([&](std::string_view key, const JsonValue& value) {
        if (key == "metric") {
            rule.metric = value.text();
        } else if (key == "benchmark") {
            rule.benchmark = value.text();
        } else if (key == "level") {
            rule.level = stored_word<Level>(
                value, [](std::string_view word) { return enum_named<Level>(result_names::levels, word); });
        } else if (key == "change") {
            rule.change = stored_magnitude(value);
            has_change = true;
        }
    });
    if (!has_change) {
        throw object.error("a threshold needs a change");
    }
    return rule;
}

Note stored_note(const JsonValue& object) {
    Note note;
    object.for_each_field([&](std::string_view key, const JsonValue& value) {
        if (key == "code") {
            note.code = NoteCode::stored(value.text());
        } else if (key == "message") {
            note.message = value.text();
        } else if (key == "benchmark") {
            note.benchmark = value.text();
        } else if (key == "metric") {
            note.metric = value.text();
        } else if (key == "advisory") {
            note.advisory = value.boolean();
        } else if (key == "labels") {
            note.labels = stored_labels(value);
        }
    });
    return note;
}

void check_stored_version(const JsonValue& value) {
    const std::uint64_t version = value.whole_number();
    if (version == 0) {
        throw value.error("the versions of the result file start at 1");
    }
    if (version > result_file_version) {
        throw value.error(fmt::format("the result file has version {}, and this pmubench reads up to version {}; "
                                      "use a newer pmubench",
                                      version, result_file_version));
    }
}

Result stored_result(const JsonValue& document) {
    Result result;
    StoredSeriesReader series;
    bool ours = false;
    bool has_version = false;
    bool has_series = false;
    document.for_each_field([&](std::string_view key, const JsonValue& value) {
        if (key == "format") {
            ours = value.text() == result_names::format;
        } else if (key == "version") {
            check_stored_version(value);
            has_version = true;
        } else if (key == "context") {
            result.context = stored_context(value);
        } else if (key == "design") {
            result.design = stored_design(value);
        } else if (key == "metrics") {
            value.for_each_field([&](std::string_view name, const JsonValue& info) {
                result.metrics.emplace(name, stored_metric(name, info));
            });
        } else if (key == "thresholds") {
            value.for_each_element([&](const JsonValue& item) { result.thresholds.push_back(stored_threshold(item)); });
        } else if (key == "notes") {
            value.for_each_element([&](const JsonValue& item) { result.notes.push_back(stored_note(item)); });
        } else if (key == "series") {
            value.for_each_element([&](const JsonValue& item) { result.series.push_back(series.read(item)); });
            has_series = true;
        }
    });
    if (!ours || !has_version || !has_series) {
        throw document.error("this is no pmubench result: it needs the fields 'format', 'version' and 'series'");
    }
    series.check_against_descriptions(result, document);
    complete_harness_times(result);
    mark_whole_go_run(result);
    nest_functions(result);
    return result;
}

} // namespace

bool looks_like_result(std::string_view start) {
    const auto first = start.find_first_not_of(" \t\r\n");
    return first != std::string_view::npos && start[first] == '{' &&
           start.find(fmt::format("\"{}\"", result_names::format)) != std::string_view::npos;
}

Result parse_result(std::string text, const std::string& file) {
    Result result;
    read_json(std::move(text), file, [&](const JsonValue& document) { result = stored_result(document); });
    return result;
}

} // namespace pmubench
