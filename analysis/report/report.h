#pragma once

#include "analysis/history/listing.h"
#include "analysis/history/trend.h"
#include "analysis/scaling.h"
#include "analysis/summary.h"
#include "analysis/verdict/comparison.h"

#include <iosfwd>
#include <variant>

namespace pmubench {

using StoredResults = std::vector<StoredResult>;
using Report = std::variant<const Summary*, const Comparison*, const Scaling*, const Trend*, const StoredResults*>;

enum class Format : std::uint8_t { text, json, csv, markdown, latex, html, junit };
Format parse_format(std::string_view name);
Format format_of_path(std::string_view path); // by extension

struct ReportOptions {
    bool details = false;
    bool quiet = false;
    bool colour = false;
    bool per_run = false;
    std::optional<std::size_t> columns; // of the terminal that shows it
};

void write_report(std::ostream& out, const Report& report, Format format, const ReportOptions& options);

} // namespace pmubench
