#include "analysis/history/night_level.h"

#include "analysis/stats/statistics.h"

#include <algorithm>
#include <cmath>

namespace pmubench {

double log_change(double from, double to) {
    if (from == to) {
        return 0;
    }
    const bool same_sign = (from > 0 && to > 0) || (from < 0 && to < 0);
    const double size = same_sign ? std::min(std::abs(std::log(to / from)), boundless_change) : boundless_change;
    return to > from ? size : -size;
}

bool take_logarithms(std::vector<double>& values) {
    if (std::any_of(values.begin(), values.end(), [](double value) { return value <= 0; })) {
        return false;
    }
    for (double& value : values) {
        value = std::log(value);
    }
    return true;
}

double night_noise(std::span<const double> values) {
    // The 80th percentile of the absolute difference between two standard normal values.
    constexpr double normal_difference = 1.812;
    if (values.size() < 2) {
        return 0;
    }
    std::vector<double> differences(values.size() - 1);
    for (std::size_t i = 0; i < differences.size(); ++i) {
        differences[i] = std::abs(values[i + 1] - values[i]);
    }
    const double noise = quantile_of(std::move(differences), 0.8) / normal_difference;
    return std::isfinite(noise) ? noise : std::numeric_limits<double>::max();
}

double NightLevel::departure(double value, double deviations) const {
    const double change = log_change(centre, value);
    return std::abs(linear ? value - centre : change) > deviations * noise ? change : 0;
}

double NightLevel::relative_noise() const {
    if (!linear) {
        return noise;
    }
    return centre == 0 ? 0 : std::log1p(noise / std::abs(centre));
}

NightLevel level_of_nights(std::span<const double> values) {
    const auto last = [&](std::size_t count) {
        const auto kept = values.last(std::min(count, values.size()));
        return std::vector(kept.begin(), kept.end());
    };
    std::vector<double> scaled = last(noise_nights);
    const bool linear = !take_logarithms(scaled);
    return {median_of(last(centre_nights)), night_noise(scaled), linear};
}

} // namespace pmubench
