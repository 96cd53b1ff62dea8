#pragma once

#include "analysis/model/column.h"
#include "analysis/model/metric.h"
#include "analysis/model/note.h"
#include "analysis/model/profile.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pmubench {

struct Failure {
    std::size_t run = 0; // from 1; 0 for a build, a hook or a warm-up
    std::string cause;   // "run 2 exited with status 43"
    std::string output;  // the tail of its standard error
    bool operator==(const Failure&) const = default;
};

// The runs of one benchmark under one set of labels. Reading i of every column belongs to run i; a failed run
// has `Missing::failed` in all but `exec-status`. Build metrics have one reading per build.
struct Series {
    SeriesKey key;
    std::vector<Column> columns;
    Labels details;                   // facts that are no part of the identity: command, node, schedule, hash
    std::vector<std::uint64_t> order; // each run's place among all runs, where series were interleaved
    std::size_t rotation = 1;         // runs in one whole cycle of multiplexed opening orders
    std::vector<Failure> failures;
    Profile profile;
    // For each run, the seed of the order in which its program was linked; 0 as built. Empty when none was relinked.
    std::vector<std::uint64_t> layouts;

    // As in VTune's reports, which have no figures of the program itself.
    bool is_only_profile() const { return columns.empty() && failures.empty() && !profile.functions.empty(); }
    // The column of exactly this name or, failing that, the only one that `names_metric` accepts.
    const Column* find(std::string_view metric) const;
    // The column of exactly this name, added if need be. Adding one invalidates references to the others.
    Column& column(std::string_view metric);
    bool operator==(const Series&) const = default;
};

struct ProfiledFunction {
    Site site;
    Series runs;                    // without a key or a profile
    std::string hash;               // of its code; empty when unknown
    std::optional<int> line_offset; // of a line, from the start of its function
    std::optional<int> depth;       // of a loop, whose head is the site's line: 1 for an outermost one
    bool operator==(const ProfiledFunction&) const = default;
};

// The imported formats that have rules of their own.
namespace sources {
inline constexpr const char* table = "table";
inline constexpr const char* linaro = "linaro";
inline constexpr const char* dynamorio = "dynamorio";
inline constexpr const char* go = "go";
inline constexpr const char* google_benchmark = "google-benchmark";
} // namespace sources

// Where and when a result was measured. What is unknown is empty.
struct Context {
    std::string machine; // the class of machine: its CPU model unless the user named it
    std::string cpu, kernel, host;
    std::string privilege; // what perf_event allowed: "kernel", "user" or "none"
    std::string commit;
    std::optional<std::int64_t> time; // seconds since 1970, UTC
    std::string source;               // the format that it was first read from; empty when measured live
    Labels details;

    bool is_live() const { return source.empty(); }
    bool operator==(const Context&) const = default;
};

// A whole hash is cut to ten digits; any other name stays.
std::string short_commit(const std::string& commit);

// How the variants of one result relate. They are told apart by the label `variant`.
struct Design {
    enum class Kind : std::uint8_t {
        single,   // nothing to compare within the result
        sides,    // measured apart, as in Linaro's CSV
        paired,   // run i of each variant forms a pair
        overhead, // paired, and the first variant is the native run
    };
    Kind kind = Kind::single;
    std::vector<std::string> variants; // the baseline first
    Labels settings;                   // what `compare FILE` needs to repeat the verdicts, such as the seed
    bool operator==(const Design&) const = default;
};

enum class Level : std::uint8_t { any, exe, symbol };

// The smallest change that is flagged. The last rule that matches wins.
struct ThresholdRule {
    std::string metric;    // empty for all
    std::string benchmark; // a shell pattern; empty for all
    Level level = Level::any;
    double change = 0; // a fraction
    bool operator==(const ThresholdRule&) const = default;
};

struct Result {
    Context context;
    Design design;
    MetricTable metrics; // derived ones too, whose columns are computed and never stored
    std::vector<ThresholdRule> thresholds;
    std::vector<Series> series;
    std::vector<Note> notes;
    std::vector<SeriesKey> listing; // the order in its file, where functions did not follow their programs

    MetricInfo info(std::string_view metric) const; // from `metrics`, else `describe_metric`
    bool operator==(const Result&) const = default;
};

// The runs of every series and of every function, for work that needs no keys.
template <class AnyResult> auto all_runs(AnyResult& result) {
    std::vector<decltype(result.series.data())> all;
    for (auto& series : result.series) {
        all.push_back(&series);
        for (auto& function : series.profile.functions) {
            all.push_back(&function.runs);
        }
    }
    return all;
}

} // namespace pmubench
