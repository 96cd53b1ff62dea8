#pragma once

#include "analysis/history/listing.h"
#include "analysis/history/trend.h"
#include "analysis/history/upkeep.h"
#include "analysis/scaling/scaling.h"
#include "analysis/stats/summary.h"
#include "analysis/verdict/comparison.h"

#include <variant>

// What a report can be about, and how much of it is shown.
namespace pmubench {

struct Bisection;

// What `history list` shows.
struct StoredResults : std::vector<StoredResult> {
    std::vector<Upkeep> upkeep;
};
using Report = std::variant<const Summary*, const Comparison*, const Scaling*, const Trend*, const StoredResults*,
                            const Bisection*>;

struct ReportOptions {
    bool details = false;
    bool quiet = false;
    bool colour = false;
    bool per_run = false;
    std::optional<std::size_t> columns; // of the terminal that shows it
};

} // namespace pmubench
