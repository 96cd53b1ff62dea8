#include "analysis/report/view/parts.h"

#include "analysis/base/text.h"
#include "analysis/base/timestamp.h"
#include "analysis/report/document/numbers.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace pmubench {

int prominence_of(std::string_view metric) {
    static constexpr auto first = std::to_array<std::string_view>(
        {metrics::wall_time, "exec-time", metrics::cpu_time, metrics::fastest_round, "instructions", "cycles",
         "task-clock", metrics::compile_time, metrics::max_rss});
    return static_cast<int>(std::find(first.begin(), first.end(), plain_name(metric)) - first.begin());
}

Tone tone_of(Verdict verdict) {
    switch (verdict) {
    case Verdict::regressed: return Tone::bad;
    case Verdict::improved: return Tone::good;
    case Verdict::inconclusive:
    case Verdict::removed:
    case Verdict::suspect: return Tone::warning;
    default: return Tone::plain;
    }
}

Cell quantity_cell(std::optional<double> value, std::string_view unit) {
    return value ? Cell(format_quantity(*value, unit), Tone::plain, value) : Cell();
}

Cell spread_cell(std::optional<double> value, std::optional<double> stddev) {
    if (!value || !stddev || *value == 0) {
        return {};
    }
    const double spread = *stddev / std::abs(*value);
    return {"±" + (spread > 0 && spread < 0.0005 ? "0.0%" : format_percent(spread)), Tone::faint, spread};
}

Cell multiplex_cell(std::optional<double> multiplex) {
    return multiplex && *multiplex < 1 ? Cell(format_percent(*multiplex), Tone::warning, multiplex) : Cell();
}

Cell missing_cell(Missing missing) {
    std::string words(name_of(missing));
    std::replace(words.begin(), words.end(), '-', ' ');
    return {words, missing == Missing::failed ? Tone::bad : Tone::warning};
}

Cell state_cell(State state) {
    return {std::string(name_of(state)), state == State::fail ? Tone::bad : Tone::plain};
}

Cell count_cell(std::optional<std::size_t> count) {
    return count ? Cell(format_count(*count), Tone::faint, static_cast<double>(*count)) : Cell();
}

Cell sketch_cell(const std::vector<std::optional<double>>& values) {
    static constexpr std::array<std::string_view, 8> blocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (const auto& value : values) {
        low = std::min(low, value.value_or(low));
        high = std::max(high, value.value_or(high));
    }
    // Noise of a percent or two must not look like a cliff.
    const double range = std::max(high - low, 0.1 * std::abs(high));
    Cell cell("", Tone::faint);
    for (const auto& value : values) {
        const double place = value ? (*value - low) / range : 0;
        cell.text += value ? blocks.at(place > 0 && place <= 1 ? std::lround(place * 7) : 0) : " ";
    }
    return cell;
}

std::string function_title(const SeriesKey& key) {
    const std::string& line = value_of(key.labels, labels::line);
    return value_of(key.labels, labels::function) + (line.empty() ? "" : " at " + line);
}

Cell depth_cell(std::optional<int> depth) {
    return depth ? Cell(std::to_string(*depth), Tone::faint, *depth) : Cell();
}

void add_fact(std::vector<Fact>& facts, std::string name, std::string value) {
    if (!value.empty()) {
        facts.push_back({std::move(name), std::move(value)});
    }
}

void add_context_facts(std::vector<Fact>& facts, const Context& context) {
    const auto listed = [](std::vector<std::string> items) {
        std::erase(items, "");
        return join(items, ", ");
    };
    add_fact(facts, "machine",
             listed({context.machine, context.cpu == context.machine ? "" : context.cpu,
                     context.kernel.empty() ? "" : "kernel " + context.kernel}));
    add_fact(facts, "measured",
             listed({context.time ? format_time(*context.time) : "",
                     context.commit.empty() ? "" : "commit " + short_commit(context.commit)}));
}

void add_topdown_bar(StackChart& chart, std::string label,
                     const std::function<std::optional<double>(std::string_view)>& share_of) {
    static constexpr std::array<std::string_view, 5> parts{"retiring", "bad-speculation", "frontend-bound",
                                                           "backend-bound", "smt-contention"};
    // perf has an event of that name, whose count is no share.
    if (constexpr double least_count = 100; share_of("topdown-retiring").value_or(least_count) >= least_count) {
        return;
    }
    StackChart::Bar bar{std::move(label)};
    for (const std::string_view part : parts) {
        bar.shares.push_back(share_of("topdown-" + std::string(part)));
    }
    if (!bar.shares.back()) {
        bar.shares.pop_back(); // few processors report contention
    }
    if (bar.shares.size() > chart.parts.size()) {
        chart.parts.assign(parts.begin(), parts.begin() + bar.shares.size());
    }
    chart.bars.push_back(std::move(bar));
}

void add_topdown_section(Document& document, StackChart chart) {
    if (!chart.bars.empty()) {
        document.sections.push_back({.charts = {{"Top-down: where the pipeline's slots went", std::move(chart)}}});
    }
}

} // namespace pmubench
