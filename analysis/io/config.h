#pragma once

#include "analysis/model/result.h"

namespace pmubench {

class TomlValue;

// The [[threshold]] and [metrics] tables of a suite file.
struct Config {
    std::vector<ThresholdRule> thresholds;
    std::vector<Definition> definitions;
};

Config read_config(const std::string& path);
Config parse_config(const TomlValue& document);

// "3%" as 0.03. A bare number could be read two ways, and is an error.
double parse_percentage(std::string_view text);

// The optional keys `unit` and `better` of a table that describes a metric.
void read_metric_keys(const TomlValue& table, MetricInfo& info);

} // namespace pmubench
