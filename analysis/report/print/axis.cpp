#include "analysis/report/print/axis.h"

#include "analysis/model/metric.h"
#include "analysis/report/document/numbers.h"

#include <algorithm>
#include <cmath>

namespace pmubench {
namespace {

// The multiples of 1, 2 or 5 times a power of ten that cut the range into two to five parts.
std::vector<double> round_values(double low, double high, double least_step) {
    const double rough = (high - low) / 5;
    const double power = std::pow(10.0, std::floor(std::log10(rough)));
    const double multiple = rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10;
    const double step = std::max(multiple * power, least_step);
    std::vector<double> values;
    for (int i = 0; i <= 6; ++i) {
        const double value = (std::ceil(low / step) + i) * step;
        if (value <= high) {
            values.push_back(value);
        }
    }
    return values;
}

double binary_prefix_of(double bytes) {
    return bytes < 1024 ? 1 : std::exp2(10 * std::floor(std::log2(bytes) / 10));
}

} // namespace

Axis::Axis(std::span<const double> values, bool logarithmic) : logarithmic_(logarithmic) {
    bool first = true;
    for (const double value : values) {
        if (holds(value)) {
            const double scaled = logarithmic_ ? std::log10(value) : value;
            low_ = first ? scaled : std::min(low_, scaled);
            high_ = first ? scaled : std::max(high_, scaled);
            first = false;
        }
    }
}

bool Axis::holds(double value) const {
    return std::abs(value) < 1e300 && (!logarithmic_ || value > 0);
}

double Axis::place(double value) const {
    if (flat()) {
        return 0.5;
    }
    if (!holds(value)) {
        return value > 0 ? 1 : 0;
    }
    return std::clamp(((logarithmic_ ? std::log10(value) : value) - low_) / (high_ - low_), 0.0, 1.0);
}

double Axis::value_at(double place) const {
    const double scaled = low_ + place * (high_ - low_);
    return logarithmic_ ? std::pow(10.0, scaled) : scaled;
}

Axis Axis::padded(double fraction) const {
    Axis wider = *this;
    const double margin = (high_ - low_) * fraction;
    wider.low_ = !logarithmic_ && low_ >= 0 ? std::max(0.0, low_ - margin) : low_ - margin;
    wider.high_ += margin;
    return wider;
}

std::vector<double> Axis::ticks(std::string_view unit) const {
    if (flat()) {
        return {value_at(0)};
    }
    const bool bytes = unit == units::bytes;
    if (logarithmic_ && high_ - low_ >= 2) {
        const double base = bytes ? 4 : 10;
        std::vector<double> values = round_values(low_ / std::log10(base), high_ / std::log10(base), 1);
        std::transform(values.begin(), values.end(), values.begin(), [&](double e) { return std::pow(base, e); });
        return values;
    }
    std::vector<double> values;
    const double scale = bytes ? binary_prefix_of(value_at(1)) : 1;
    if (logarithmic_ && high_ - low_ >= 0.8) {
        const double power = std::pow(10.0, std::floor(std::log10(value_at(0) / scale)));
        for (const double multiple : {1, 2, 5, 10, 20, 50, 100, 200, 500}) {
            values.push_back(multiple * power);
        }
        std::erase_if(values, [&](double value) { return value * scale < value_at(0) || value * scale > value_at(1); });
    } else {
        values = round_values(value_at(0) / scale, value_at(1) / scale, 0);
    }
    std::transform(values.begin(), values.end(), values.begin(), [&](double value) { return value * scale; });
    return values;
}

std::vector<double> x_values(const CurveChart& chart) {
    std::vector<double> values;
    values.reserve(chart.positions.size());
    for (const auto& position : chart.positions) {
        values.push_back(position.x);
    }
    return values;
}

std::vector<double> y_values(const CurveChart& chart) {
    std::vector<double> values;
    for (const auto& curve : chart.curves) {
        for (const auto& value : curve.values) {
            if (value) {
                values.push_back(*value);
            }
        }
    }
    if (!chart.over_sizes) {
        const double middle = Axis(values, false).value_at(0.5);
        values.insert(values.end(), {0.95 * middle, 1.05 * middle}); // noise of a percent must not fill the plot
    }
    return values;
}

bool suits_logarithms(std::span<const double> values) {
    const auto range = std::minmax_element(values.begin(), values.end());
    return !values.empty() && *range.first > 0 && *range.second >= 30 * *range.first;
}

std::string tick_label(double value, std::string_view unit) {
    std::string text = format_quantity(value, unit);
    const std::size_t point = text.find('.');
    const std::size_t end = std::min(text.find_first_not_of("-0123456789.,"), text.size());
    if (point < end) {
        const std::size_t last = text.find_last_not_of('0', end - 1);
        const std::size_t keep = last == point ? point : last + 1;
        text.erase(keep, end - keep);
    }
    return text;
}

} // namespace pmubench
