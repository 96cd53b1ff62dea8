#pragma once

#include "analysis/report/report.h"
#include "tests/support/support.h"

// Results with known figures, and ways to look at their reports.
namespace pmubench::test {

inline constexpr Format formats_for_people[] = {Format::text, Format::markdown, Format::html, Format::latex};

std::string render(const Report& report, Format format = Format::text, const ReportOptions& options = {});
std::string render_summary(const Result& result, Format format = Format::text, const ReportOptions& options = {});
std::string render_comparison(const Result& baseline, const Result& candidate, Format format = Format::text,
                              const ReportOptions& options = {});

// Ten values within 0.1% of this mean.
std::vector<double> steady_runs(double mean);
Series with_state(Series series, const std::string& metric, State state);
// Benchmarks b0, b1 and so on; every `stride`th takes `factor` times as long as otherwise.
Result many_benchmarks(std::size_t count, double factor = 1, std::size_t stride = 1);

// Names that would break a careless printer, used for benchmarks, labels, metrics, units, functions and notes.
std::vector<std::string> hostile_names();
Result hostile_result(double factor);
Scaling hostile_scaling();
Trend hostile_trend();
// Every kind of report on hostile names.
std::vector<std::string> hostile_reports(Format format, const ReportOptions& options = {});

// Thirty nights with commits c0 to c29; from c20 on, `sort` takes a quarter longer.
Trend stepped_trend();
// Functions that grow as n and as n squared; the second lacks the middle size.
Scaling growing_functions();

// The first line that holds the part, with each run of spaces as one; empty when there is none.
std::string line_with(const std::string& text, std::string_view part);
std::string last_line_of(const std::string& text);
std::size_t count_parts(std::string_view text, std::string_view part);
testing::AssertionResult in_order(const std::string& text, const std::vector<std::string>& parts);
testing::AssertionResult fits_terminal(const std::string& text);

// Loads the page, runs the script in it, and returns the page's title, where the script puts what it saw.
std::string title_in_chromium(std::string html, const std::string& script);

} // namespace pmubench::test
