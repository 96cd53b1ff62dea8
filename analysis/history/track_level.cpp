#include "analysis/history/track_level.h"

#include "analysis/stats/statistics.h"

#include <algorithm>
#include <cmath>

namespace pmubench {
namespace {

// Two nights this much better than the centre are a new level. Less would make a regression of every passing lull.
constexpr double gain_deviations = 4;

// A median takes five nights to follow a gain, and the gain could be lost unseen meanwhile.
double centre_after_gain(const NightLevel& level, std::span<const double> recent, Better better) {
    const auto is_gain = [&](double value) { return worse_sign(better) * level.departure(value, gain_deviations) < 0; };
    // The first good nights may be from before a regression that has just been mended.
    for (auto first = recent.begin(); recent.end() - first > 1; ++first) {
        if (is_gain(first[0]) && is_gain(first[1])) {
            if (const double since = median_of({first, recent.end()}); is_gain(since)) {
                return since;
            }
        }
    }
    return level.centre;
}

} // namespace

std::vector<double> values_of_points(NightPoints points) {
    std::vector<double> values(points.size());
    std::transform(points.begin(), points.end(), values.begin(), [](const NightPoint& point) { return point.value; });
    return values;
}

NightPoints last_points(NightPoints points, std::size_t count) {
    return points.last(std::min(count, points.size()));
}

NightLevel level_of_points(NightPoints points) {
    return level_of_nights(values_of_points(last_points(points, noise_nights)));
}

double error_within(NightPoints points) {
    double squares = 0;
    for (const NightPoint& point : points) {
        squares += point.error * point.error;
    }
    return std::sqrt(squares / static_cast<double>(points.size()));
}

bool is_accepted(const NightPoint& point, std::optional<std::size_t> pin) {
    return pin && point.night <= *pin;
}

NightLevel level_before(const RuleInput& input, std::size_t judged) {
    const NightPoints points = last_points(input.points, rule_window);
    const NightPoints base = points.first(points.size() - judged);
    NightLevel level = level_of_points(base);
    const NightPoints recent = last_points(base, centre_nights);
    std::vector<double> values = values_of_points(recent);
    if (input.pin && recent.front().night <= *input.pin) {
        const double accepted = pinned_level(points, input.info, *input.pin);
        for (std::size_t i = 0; i < recent.size() && is_accepted(recent[i], input.pin); ++i) {
            values[i] = accepted;
        }
        level.centre = median_of(values);
    }
    if (points.size() > centre_nights) {
        level.centre = centre_after_gain(level, values, input.info.better);
    }
    return level;
}

bool is_exact_tonight(const RuleInput& input) {
    const NightPoints points = input.points;
    return input.info.exact || (points.back().steady && points[points.size() - 2].steady &&
                                level_of_points(points.first(points.size() - 1)).noise == 0);
}

// Without noise, last night is as good as any median, so a gain counts from its first night.
NightLevel exact_level(const RuleInput& input) {
    const double last_night = input.points[input.points.size() - 2].value;
    const double centre = level_before(input, 1).centre;
    return {worse_sign(input.info.better) * (centre - last_night) < 0 ? centre : last_night};
}

int worse_sign(Better better) {
    return better == Better::lower ? 1 : better == Better::higher ? -1 : 0;
}

// One night is a noisy reference, so the nights that led up to it at the same level are taken in.
double pinned_level(NightPoints points, const MetricInfo& info, std::size_t pin) {
    const auto count = static_cast<std::size_t>(
        std::count_if(points.begin(), points.end(), [&](const NightPoint& point) { return point.night <= pin; }));
    const NightPoints accepted = last_points(points.first(count), centre_nights);
    const double pinned = accepted.back().value;
    const NightLevel usual = level_of_points(points.first(count));
    if (info.exact || usual.noise == 0) {
        return pinned;
    }
    const NightLevel around{pinned, usual.noise, usual.linear};
    std::size_t run = 1;
    while (run < accepted.size() && around.departure(accepted[accepted.size() - 1 - run].value) == 0) {
        ++run;
    }
    const double level = median_of(values_of_points(accepted.last(run)));
    // A lucky night must not become the standard: a gain is kept only when it stands out and was no single night.
    const bool fell_back = run == 1 && count < points.size() && usual.departure(points[count].value) == 0;
    const bool gain = worse_sign(info.better) * (level - usual.centre) < 0;
    return gain && (usual.departure(pinned) == 0 || fell_back) ? usual.centre : level;
}

} // namespace pmubench
