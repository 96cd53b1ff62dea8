#pragma once

#include "analysis/report/report.h"
#include "collector/cli/options/command.h"

namespace pmubench {

// --format, --export, --details and --quiet.
struct OutputSettings {
    Format format = Format::text;
    std::vector<std::string> exports;
    ReportOptions report;

    Options options();
    // That every export can be written and is none of the files with results, before any work is done.
    void check(const std::vector<std::string>& results = {}) const;
    void emit(const Report& content, Console& console) const;
};

// --format, for a command whose output is no report on results.
Option text_or_json_option(Format& target);

bool wants_colour(bool is_terminal);
std::optional<std::size_t> terminal_columns(int descriptor);

} // namespace pmubench
