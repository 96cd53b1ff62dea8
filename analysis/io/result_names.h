#pragma once

#include "analysis/model/result.h"

#include <array>

// The words that the result file's reader and writer share.
namespace pmubench::result_names {

inline constexpr std::string_view format = "pmubench-result";
inline constexpr const char* ratio_detail = "ratio:"; // before a metric, for `Column::stated_ratio`
inline constexpr std::array<std::string_view, 4> designs{"single", "sides", "paired", "overhead"};
inline constexpr std::array<std::string_view, 3> levels{"any", "exe", "symbol"};

struct ContextField {
    std::string_view name;
    std::string Context::*member;
};
inline constexpr std::array<ContextField, 7> context_fields{{{"machine", &Context::machine},
                                                             {"cpu", &Context::cpu},
                                                             {"kernel", &Context::kernel},
                                                             {"host", &Context::host},
                                                             {"privilege", &Context::privilege},
                                                             {"commit", &Context::commit},
                                                             {"source", &Context::source}}};

// Written only where they differ from what the metric's name and unit imply.
struct TraitField {
    std::string_view name;
    bool MetricInfo::*member;
};
inline constexpr std::array<TraitField, 5> trait_fields{{{"drifts", &MetricInfo::drifts},
                                                         {"never_zero", &MetricInfo::never_zero},
                                                         {"per_iteration", &MetricInfo::per_iteration},
                                                         {"self_reported", &MetricInfo::self_reported},
                                                         {"direction_assumed", &MetricInfo::direction_assumed}}};

struct ReportedField {
    std::string_view name;
    std::optional<double> Reported::*member;
};
inline constexpr std::array<ReportedField, 5> reported_fields{{{"stddev", &Reported::stddev},
                                                               {"median", &Reported::median},
                                                               {"min", &Reported::min},
                                                               {"max", &Reported::max},
                                                               {"standard_error", &Reported::standard_error}}};

} // namespace pmubench::result_names
