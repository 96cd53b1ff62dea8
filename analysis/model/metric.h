#pragma once

#include "analysis/base/boxed.h"
#include "analysis/base/error.h"
#include "analysis/model/event_name.h"
#include "analysis/model/part.h"
#include "analysis/model/topdown_node.h"

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace pmubench {

namespace metrics {
inline constexpr const char* wall_time = "wall-time";
inline constexpr const char* cpu_time = "cpu-time";
inline constexpr const char* user_time = "user-time";
inline constexpr const char* system_time = "system-time";
inline constexpr const char* fastest_round = "fastest-round"; // of those that a harness made in one process
inline constexpr const char* max_rss = "max-rss";
inline constexpr const char* exec_status = "exec-status";
inline constexpr const char* compile_status = "compile-status";
inline constexpr const char* compile_time = "compile-time";
inline constexpr const char* size = "size";
} // namespace metrics

namespace units {
inline constexpr const char* seconds = "seconds";
inline constexpr const char* bytes = "bytes";
inline constexpr const char* joules = "joules";
inline constexpr const char* count = "count";
inline constexpr const char* ratio = "ratio";
inline constexpr const char* state = "state";
} // namespace units

enum class Better : std::uint8_t { lower, higher, neither };
std::string_view name_of(Better better);
std::optional<Better> parse_better(std::string_view name);

struct MetricInfo {
    std::string unit = units::count;
    Better better = Better::lower;
    bool gated = false;             // decides the exit code unless --gate says otherwise
    bool exact = false;             // free of noise by nature: code size, simulated instructions
    bool share = false;             // a part of a whole, so that a value far outside 0 to 1 is mismeasured
    std::string formula;            // empty unless the metric is derived
    bool drifts = false;            // follows the speed of the machine: times, cycles, rates and ratios of them
    bool never_zero = false;        // any work moves it, so a reading of 0 is no measurement
    bool per_iteration = false;     // a harness's mean over many iterations, and so finer than a tick of the clock
    bool self_reported = false;     // taken from what the program printed, not measured from outside
    bool direction_assumed = false; // nothing said which way is better
    double smallest_change = 0;     // in its unit; less is jitter, and is never flagged
    Boxed<Part> part{};             // none for the whole; the formula of a part reads that part's metrics
    Boxed<TopdownNode> topdown{};
    bool operator==(const MetricInfo&) const = default;
};
using MetricTable = std::map<std::string, MetricInfo, std::less<>>;

// A derived metric as a preset, a suite or --define states it.
struct Definition {
    std::string name;
    MetricInfo info;
    std::string file; // with `line`, where it was written; empty for the command line
    std::size_t line = 0;

    Error error(std::string_view cause) const;
};

// What pmubench knows of a metric by its name alone; an unknown name is a count that is better when lower.
MetricInfo describe_metric(std::string_view name);
// Describes `part.metric(own)`, given what `own` is for the whole. Whoever adds a part's column puts this into the
// result.
MetricInfo as_part(const Part& part, std::string_view own, MetricInfo info);

} // namespace pmubench
