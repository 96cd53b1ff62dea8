#pragma once

#include "analysis/model/metric.h"

// The one place where a spelling is looked at. Whoever makes a metric asks here, and all else reads `MetricInfo`.
namespace pmubench {

// A metric in one of `units`, or in a foreign unit such as `MB/s`; an empty unit is the one that its name implies.
MetricInfo describe_metric(std::string_view name, std::string_view unit);

// The same for a figure that a user or a program has named freely. A rate per unit of time is better when higher;
// what is no known cost is assumed to be better when lower.
MetricInfo describe_figure(std::string_view name, std::string_view unit = {});

// False for times, sizes, rates and known events, unless the name says that it is a difference.
bool can_be_negative(std::string_view name, const MetricInfo& info);

} // namespace pmubench
