#include "collector/site/sketch.h"

#include "analysis/report/print/html.h"
#include "analysis/stats/statistics.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace pmubench {

std::pair<double, double> usual_range(std::span<const double> values) {
    constexpr std::size_t fewest = 6; // to tell what is usual
    std::vector<double> sorted(values.begin(), values.end());
    std::ranges::sort(sorted);
    const std::size_t rare = values.size() < fewest ? 0 : (values.size() + 9) / 10;
    double low = sorted[rare];
    double high = sorted[sorted.size() - 1 - rare];
    for (std::size_t i = 2; i < values.size(); ++i) {
        const double steady = median_of({values[i - 2], values[i - 1], values[i]});
        low = std::min(low, steady);
        high = std::max(high, steady);
    }
    const double reach = 1.5 * std::max(high - low, 0.05 * std::abs(high));
    const double lowest = low - reach;
    const double highest = high + reach;
    for (const double value : values) {
        if (value >= lowest && value <= highest) {
            low = std::min(low, value);
            high = std::max(high, value);
        }
    }
    return {low, high};
}

Sketch Sketch::of(const Trace& trace, std::optional<std::size_t> change) {
    const std::size_t end = trace.points.size();
    const std::size_t since = end - change.value_or(end);
    const std::size_t first = end - std::min(end, std::max(sketched_nights, since + since / 3));
    const std::size_t step = (end - first + sketched_nights - 1) / sketched_nights;
    Sketch sketch{.from = trace.night_of(first).time};
    for (std::size_t begin = first; begin < end;) {
        const std::size_t limit = std::min(begin + step, change && begin < *change ? *change : end);
        if (begin == change) {
            sketch.turn = sketch.values.size();
        }
        std::vector<double> merged;
        for (; begin < limit; ++begin) {
            merged.push_back(trace.points[begin].value);
        }
        sketch.values.push_back(median_of(std::move(merged)));
    }
    return sketch;
}

std::string Sketch::svg(Tone after_the_turn) const {
    if (values.empty()) {
        return "";
    }
    std::pair<double, double> range = usual_range(values);
    if (turn && after_the_turn == Tone::bad) { // `nightly` confirms a regression in one night
        range = {std::min(range.first, values[*turn]), std::max(range.second, values[*turn])};
    }
    const double middle = range.first / 2 + range.second / 2;
    // Noise of a percent must not look as large as a step of ten.
    const double height = std::max(1.2 * (range.second - range.first), 0.1 * std::abs(middle));
    const auto path = [&](std::size_t begin, std::size_t end) {
        std::string points;
        for (std::size_t i = begin; i < end; ++i) {
            const double place = 50 - 100 * (values[i] - middle) / height;
            points += fmt::format("{}{} {:.0f}", i == begin ? "M" : " ", i,
                                  std::isnan(place) ? 50 : std::clamp(place, 0.0, 100.0));
        }
        return points;
    };
    const std::size_t last = values.size() - 1;
    const std::string_view tone = turn ? css_class(after_the_turn) : "";
    std::string drawn = fmt::format(R"(<path d="{}"/>)", path(0, turn.value_or(values.size())));
    if (turn) {
        drawn += fmt::format(R"(<path class="{}" d="{}"/>)", tone, path(std::max<std::size_t>(*turn, 1) - 1, last + 1));
    }
    return fmt::format(R"(<svg class="sketch" viewBox="0 0 {} 100" preserveAspectRatio="none" aria-hidden="true">)"
                       R"({}<path class="dots {}" d="{}h0"/></svg>)",
                       std::max<std::size_t>(last, 1), drawn, tone, path(last, last + 1));
}

} // namespace pmubench
