#pragma once

#include "analysis/model/result.h"

namespace pmubench {

class Pattern;
// Whether the name or the title matches every pattern.
bool is_included(const std::vector<Pattern>& patterns, SeriesKey key, bool by_variant = false);

// Keeps the series whose title matches every one of the regular expressions.
void keep_benchmarks(Result& result, const std::vector<std::string>& patterns);

Error nothing_included_error(const std::vector<std::string>& patterns);

// Whether --select shows this metric; an empty list shows all.
bool is_selected(const std::vector<std::string>& selection, std::string_view metric);

// The names of all metrics that have a column, sorted.
std::vector<std::string> metric_names(const Result& result);

// Throws a usage error, with the nearest name, unless `wanted` names one of `known`.
void require_metric(std::string_view option, std::string_view wanted, const std::vector<std::string>& known);

} // namespace pmubench
