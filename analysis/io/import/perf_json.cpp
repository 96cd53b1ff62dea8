// What perf stat -j prints: a flat object per line. It is scanned here because it often is not JSON: perf writes
// decimal commas in some locales, and some versions leave out or add a comma between fields.
#include "analysis/base/text.h"
#include "analysis/io/import/formats.h"
#include "analysis/io/import/perf_totals.h"
#include "analysis/io/import/written_number.h"

#include <algorithm>
#include <fmt/core.h>

namespace pmubench {
namespace {

bool is_perf_json_row(std::string_view line, std::string_view = {}) {
    return trim(line).starts_with('{') && line.find("\"counter-value\"") != std::string_view::npos;
}

// Removes the next quoted text, and all before it.
std::optional<std::string_view> take_perf_json_string(std::string_view& text) {
    const auto* open = std::find(text.begin(), text.end(), '"');
    const auto* close = open == text.end() ? open : std::find(open + 1, text.end(), '"');
    if (close == text.end()) {
        return std::nullopt;
    }
    text = {close + 1, text.end()};
    return std::string_view(open + 1, close);
}

std::string_view take_perf_json_value(std::string_view& text) {
    text = {std::find_if(text.begin(), text.end(), [](char c) { return c != ' ' && c != ':'; }), text.end()};
    if (text.starts_with('"')) {
        return take_perf_json_string(text).value_or("");
    }
    const auto* end = std::find_if(text.begin(), text.end(), [](char c) { return c == ' ' || c == '}' || c == '"'; });
    std::string_view value(text.begin(), end);
    text = {end, text.end()};
    value.remove_suffix(value.ends_with(',') ? 1 : 0);
    return value;
}

void read_perf_json_field(const TextInput& input, std::string_view key, std::string_view value, PerfRow& row) {
    const auto number = [&] {
        const auto parsed = parse_ungrouped_number(value);
        if (!parsed) {
            throw input.error(fmt::format("{} is {}, which is not a number", key, excerpt(value)));
        }
        return *parsed;
    };
    if (key == "counter-value") {
        row.missing = parse_perf_missing(value);
        row.value = row.missing == Missing::none ? number() : 0;
    } else if (key == "event") {
        row.event = value;
    } else if (key == "unit") {
        row.unit = value;
    } else if (key == "event-runtime") {
        row.running_ns = number();
    } else if (key == "pcnt-running") {
        row.running_percent = number();
    } else if (key == "interval" || key == "timestamp") {
        row.time = number();
    } else if (key == "variance") {
        row.error_percent = parse_ungrouped_number(value); // nan for a mean of 0
    } else if (key == "metric-value" || key == "metric-unit") {
        (key == "metric-value" ? row.metric_value : row.metric_unit) = value;
    } else if (key == "cgroup") {
        row.cgroup = value;
    } else if (key == "cpu" || key == "core" || key == "thread" || key == "socket" || key == "die" || key == "node" ||
               key == "cache" || key == "cluster") {
        row.place = value;
    }
}

std::vector<Result> read_perf_json(TextInput& input, const ReadOptions& options) {
    PerfTotals totals(input, options);
    for (std::string_view line; input.next_line(line);) {
        line = trim(line);
        if (totals.read_start_line(line) || !line.starts_with('{')) {
            continue;
        }
        if (!is_perf_json_row(line)) {
            if ((line.starts_with("{\"") || input.line_lacks_end()) && !line.ends_with('}')) {
                throw input.error("the row is cut short");
            }
            if (line.find("\"event\"") != std::string_view::npos &&
                line.find("\"metric-value\"") == std::string_view::npos) {
                throw input.error("the row has no counter-value");
            }
            continue; // a line with only a derived metric
        }
        PerfRow row;
        std::string_view rest = line;
        while (const auto key = take_perf_json_string(rest)) {
            read_perf_json_field(input, *key, take_perf_json_value(rest), row);
        }
        if (row.event.empty() || rest.find('}') == std::string_view::npos) {
            throw input.error(row.event.empty() ? "the row names no event" : "the row is cut short");
        }
        totals.add(row);
    }
    return totals.finish();
}

} // namespace

InputFormat perf_json_format() {
    return {"perf-json", is_perf_json_row, read_perf_json};
}

} // namespace pmubench
