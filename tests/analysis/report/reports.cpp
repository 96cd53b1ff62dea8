#include "tests/analysis/report/reports.h"

#include "analysis/base/text.h"
#include "analysis/model/functions.h"
#include "analysis/report/document/width.h"
#include "analysis/verdict/compare.h"
#include "tests/collector/site/browser.h"

#include <algorithm>
#include <sstream>

namespace pmubench::test {

std::string render(const Report& report, Format format, const ReportOptions& options) {
    std::ostringstream out;
    write_report(out, report, format, options);
    return out.str();
}

std::string render_summary(const Result& result, Format format, const ReportOptions& options) {
    const Summary summary = summarize(result);
    return render(&summary, format, options);
}

std::string render_comparison(const Result& baseline, const Result& candidate, Format format,
                              const ReportOptions& options) {
    const Comparison comparison = compare(baseline, candidate, {});
    return render(&comparison, format, options);
}

std::vector<double> steady_runs(double mean) {
    std::vector<double> values(10);
    for (std::size_t run = 0; run < values.size(); ++run) {
        values[run] = mean * (run % 2 == 0 ? 0.999 : 1.001);
    }
    return values;
}

Series with_state(Series series, const std::string& metric, State state) {
    series.column(metric).add(Reading::of(state));
    return series;
}

Result many_benchmarks(std::size_t count, double factor, std::size_t stride) {
    std::vector<Series> series;
    for (std::size_t i = 0; i < count; ++i) {
        const double time = 0.001 * static_cast<double>(i + 1) * (i % stride == 0 ? factor : 1);
        series.push_back(series_of("b" + std::to_string(i), {{"wall-time", steady_runs(time)},
                                                             {"page-faults", steady_runs(1000)},
                                                             {"max-rss", steady_runs(4 << 20)},
                                                             {"branches", steady_runs(2e9)}}));
    }
    return result_of(std::move(series));
}

std::vector<std::string> hostile_names() {
    std::string symbol;
    while (symbol.size() < 2000) {
        symbol += "std::vector<std::pair<Key_t,Value&>>::";
    }
    return {"</script><script>document.title='owned'</script>",
            "\"><img src=x onerror=\"document.title='owned'\">",
            "a|b `c` *d* [e](f) @user",
            "\\input{/no/such/file} $x^2_y$ 100% #1 & ~ ]]>",
            "=1+1",
            "[first] \x1b[31mred\x07\xc2\x9b",
            "two\nlines\r\n\tand a tab",
            "漢字のベンチマーク漢字のベンチマーク e\u0301 ü ð 🚀",
            "bad \xff\xfe bytes \xef\xbf\xbf",
            symbol};
}

Result hostile_result(double factor) {
    Result result;
    for (const std::string& name : hostile_names()) {
        Series series =
            series_of(name, {{"wall-time", steady_runs(factor)}, {name, steady_runs(50 * factor)}}, {{"k", name}});
        series.details["schedule"] = name;
        series.failures.push_back({1, name, name + '\n' + name});
        result.series.push_back(series);
        result.series.push_back(series_of(name, {{"wall-time", steady_runs(factor / 2)}},
                                          {{"k", name}, {"function", name}, {"module", name}}));
        result.metrics[name].unit = name;
        result.notes.push_back({NoteCode::stored(name), name, name, name});
        result.context.machine = result.context.commit = name;
    }
    nest_functions(result);
    return result;
}

Scaling hostile_scaling() {
    Scaling scaling{hostile_names().front()};
    for (const std::string& name : hostile_names()) {
        scaling.rows.push_back({{name}, "wall-time", "seconds", {{1, 1.0, 0.1, 0.5}, {100, 1e300}}, 1.0});
        scaling.rows.push_back({{name}, name, name, {{-1, -1.0}, {0, 0.0}, {1e300, 1e-300}}});
    }
    return scaling;
}

Trend hostile_trend() {
    Trend trend;
    for (const std::string& name : hostile_names()) {
        const auto night = static_cast<std::uint32_t>(trend.nights.size());
        trend.nights.push_back({name, 86400L * night});
        trend.rows.push_back({{name}, name, name, {{0, 0.0}, {night, 2.0}}, {{1, std::nullopt, Verdict::regressed}}});
    }
    return trend;
}

std::vector<std::string> hostile_reports(Format format, const ReportOptions& options) {
    const Scaling scaling = hostile_scaling();
    const Trend trend = hostile_trend();
    std::vector<std::string> reports{render_summary(hostile_result(1), format, options),
                                     render_comparison(hostile_result(1), hostile_result(2), format, options)};
    if (format != Format::junit) {
        reports.insert(reports.end(), {render(&scaling, format, options), render(&trend, format, options)});
    }
    return reports;
}

Trend stepped_trend() {
    Trend trend;
    trend.rows = {{{"sort"}, "wall-time", "seconds", {}, {{20, 1.25, Verdict::regressed}}},
                  {{"hash"}, "wall-time", "seconds"}};
    for (std::uint32_t night = 0; night < 30; ++night) {
        trend.nights.push_back({"c" + std::to_string(night), 1767225600 + 86400L * night});
        trend.rows[0].points.push_back({night, night < 20 ? 2 : 2.5});
        trend.rows[1].points.push_back({night, 0.125});
    }
    return trend;
}

Scaling growing_functions() {
    const auto key = [](const char* function) { return SeriesKey{"solver", {{"function", function}}}; };
    return {"size",
            {{key("scan"), "cpu-time", "seconds", {{10, 0.01, 0.001}, {100, 0.1, 0.01}, {1000, 1.0, 0.1, 0.4}}, 1.0},
             {key("pairs"), "cpu-time", "seconds", {{10, 0.001}, {100}, {1000, 10.0}}, 2.0}},
            {{NoteCode::stored("gap"), "pairs is absent at 100"}}};
}

std::string line_with(const std::string& text, std::string_view part) {
    for (const std::string_view line : split(text, '\n')) {
        if (line.find(part) != std::string_view::npos) {
            std::string squeezed(trim(line));
            squeezed.erase(
                std::unique(squeezed.begin(), squeezed.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
                squeezed.end());
            return squeezed;
        }
    }
    return "";
}

std::string last_line_of(const std::string& text) {
    return std::string(split(trim(text), '\n').back());
}

std::size_t count_parts(std::string_view text, std::string_view part) {
    std::size_t count = 0;
    for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + part.size())) {
        ++count;
    }
    return count;
}

testing::AssertionResult in_order(const std::string& text, const std::vector<std::string>& parts) {
    std::size_t at = 0;
    for (const std::string& part : parts) {
        at = text.find(part, at);
        if (at == std::string::npos) {
            return testing::AssertionFailure() << "'" << part << "' does not follow in:\n" << text;
        }
    }
    return testing::AssertionSuccess();
}

testing::AssertionResult fits_terminal(const std::string& text) {
    for (const std::string_view line : split(text, '\n')) {
        if (printable(line) != line || width_of(line) > 100) {
            return testing::AssertionFailure() << "too wide, or not plain text: " << printable(line);
        }
    }
    return testing::AssertionSuccess();
}

std::string title_in_chromium(std::string html, const std::string& script) {
    const Sandbox sandbox;
    html.insert(html.rfind("</body>"), "<script>addEventListener('load', () => {" + script + "})</script>");
    const Finished browser = sandbox.run(
        headless_chromium(sandbox.path("profile"), {"--dump-dom", "file://" + sandbox.write("report.html", html)}));
    const std::size_t start = browser.out.find("<title>");
    if (start == std::string::npos) {
        return browser.err;
    }
    return browser.out.substr(start + 7, browser.out.find("</title>") - start - 7);
}

} // namespace pmubench::test
