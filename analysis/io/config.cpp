#include "analysis/io/config.h"

#include "analysis/base/enum_names.h"
#include "analysis/base/text.h"
#include "analysis/base/toml.h"
#include "analysis/derive/derive.h"
#include "analysis/io/result_names.h"

#include <fmt/core.h>

namespace pmubench {
namespace {

Level parse_rule_level(const std::string& text) {
    const Level level = enum_named<Level>(result_names::levels, text).value_or(Level::any);
    if (level == Level::any) {
        throw Error(fmt::format("'{}' is neither \"exe\" nor \"symbol\"", text));
    }
    return level;
}

ThresholdRule read_threshold_table(const TomlValue& table) {
    table.allow_only({"metric", "benchmark", "level", "change"});
    ThresholdRule rule;
    const TomlValue& change = table.at("change");
    const std::string spelling = change.spelling();
    rule.change = change.checked([&] { return parse_percentage(spelling); });
    if (const TomlValue* metric = table.find("metric")) {
        rule.metric = metric->text();
    }
    if (const TomlValue* benchmark = table.find("benchmark")) {
        rule.benchmark = benchmark->text();
    }
    if (const TomlValue* level = table.find("level")) {
        rule.level = level->parsed(parse_rule_level);
    }
    return rule;
}

Definition read_metrics_entry(const TomlValue& entry) {
    const auto define = [&](const std::string& formula) { return parse_definition(entry.key() + '=' + formula); };
    if (entry.kind() != TomlValue::Kind::table) {
        return entry.parsed(define);
    }
    entry.allow_only({"formula", "unit", "better"});
    Definition definition = entry.at("formula").parsed(define);
    read_metric_keys(entry, definition.info);
    return definition;
}

} // namespace

Config read_config(const std::string& path) {
    return parse_config(TomlValue::read(path));
}

Config parse_config(const TomlValue& document) {
    document.allow_only({"defaults", "benchmark", "variant", "threshold", "metrics"});
    Config config;
    for (const TomlValue& table : document.tables("threshold")) {
        config.thresholds.push_back(read_threshold_table(table));
    }
    if (const TomlValue* table = document.find("metrics")) {
        for (const TomlValue& entry : table->members()) {
            Definition& definition = config.definitions.emplace_back(read_metrics_entry(entry));
            definition.file = entry.file();
            definition.line = entry.line();
        }
    }
    return config;
}

double parse_percentage(std::string_view text) {
    text = trim(text);
    const std::optional<double> number =
        text.ends_with('%') ? parse_number(trim(text.substr(0, text.size() - 1))) : std::nullopt;
    if (!number || *number < 0) {
        throw Error(fmt::format("expected a percentage such as 3%, not '{}'", text));
    }
    return *number / 100;
}

void read_metric_keys(const TomlValue& table, MetricInfo& info) {
    if (const TomlValue* unit = table.find("unit")) {
        info.unit = unit->text();
        if (info.unit.empty() || info.unit == units::state) {
            throw unit->error(fmt::format("'unit' cannot be '{}'", info.unit));
        }
    }
    if (const TomlValue* better = table.find("better")) {
        const std::optional<Better> direction = parse_better(better->text());
        if (!direction) {
            throw better->error("'better' needs \"lower\", \"higher\" or \"neither\"");
        }
        info.better = *direction;
        info.direction_assumed = false;
    }
}

} // namespace pmubench
