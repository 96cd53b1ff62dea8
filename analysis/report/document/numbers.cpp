#include "analysis/report/document/numbers.h"

#include "analysis/model/metric.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <span>

namespace pmubench {
namespace {

struct UnitPrefix {
    double size;
    std::string_view name;
};
constexpr std::array<UnitPrefix, 4> time_prefixes{{{1e-9, "ns"}, {1e-6, "µs"}, {1e-3, "ms"}, {1, "s"}}};
constexpr std::array<UnitPrefix, 5> byte_prefixes{
    {{1, "B"}, {0x1p10, "KiB"}, {0x1p20, "MiB"}, {0x1p30, "GiB"}, {0x1p40, "TiB"}}};
constexpr std::array<UnitPrefix, 5> count_prefixes{{{1, ""}, {1e6, "M"}, {1e9, "G"}, {1e12, "T"}, {1e15, "P"}}};

std::string with_thousands(std::string digits) {
    const std::size_t first = digits.starts_with('-') ? 1 : 0;
    for (std::size_t end = digits.size(); end > first + 3; end -= 3) {
        digits.insert(end - 3, ",");
    }
    return digits;
}

std::string significant_digits(double value, int digits) {
    const double size = std::abs(value);
    if (size == 0) {
        return "0";
    }
    if (size < 1e-4 || size >= 1e7) {
        return fmt::format("{:.{}e}", value, digits - 2);
    }
    // 9.9997 rounds to 10.00, which has a digit more before the point.
    const double rounded = size / (1 - 0.5 * std::pow(10.0, -digits));
    const int decimals = digits - 1 - static_cast<int>(std::floor(std::log10(rounded)));
    return decimals > 0 ? fmt::format("{:.{}f}", value, decimals) : with_thousands(fmt::format("{:.0f}", value));
}

std::string with_prefix(double value, std::span<const UnitPrefix> prefixes, bool whole_numbers) {
    const UnitPrefix* chosen = &prefixes.front();
    for (const UnitPrefix& prefix : prefixes) {
        if (std::abs(value) >= prefix.size * 0.99995 || (value == 0 && prefix.size == 1)) {
            chosen = &prefix;
        }
    }
    const bool whole = whole_numbers && chosen->size == 1 && value != 0 && value == std::round(value);
    std::string text =
        whole ? with_thousands(fmt::format("{:.0f}", value)) : significant_digits(value / chosen->size, 4);
    return chosen->name.empty() ? text : text.append(" ").append(chosen->name);
}

} // namespace

std::string format_quantity(double value, std::string_view unit) {
    if (!std::isfinite(unit == percent_unit ? value * 100 : value)) {
        return "undefined";
    }
    if (unit == units::seconds) {
        return with_prefix(value, time_prefixes, false);
    }
    if (unit == units::bytes) {
        return with_prefix(value, byte_prefixes, true);
    }
    if (unit == units::ratio) {
        return significant_digits(value, 4);
    }
    if (unit == percent_unit) {
        return significant_digits(value * 100, 3) + '%';
    }
    std::string text = with_prefix(value, count_prefixes, true);
    return unit == units::count || unit.empty() ? text : text.append(" ").append(unit);
}

std::string format_difference(double value, std::string_view unit) {
    return (value > 0 && std::isfinite(value) ? "+" : "") + format_quantity(value, unit);
}

std::string format_percent(double fraction) {
    const double percent = fraction * 100;
    if (!std::isfinite(percent)) {
        return "undefined";
    }
    const double size = std::abs(percent);
    if (size > 0 && size < 0.05) {
        return "<0.1%";
    }
    if (size >= 1000) {
        return significant_digits(percent, 3) + '%';
    }
    // What is short of the whole must not read as 100%.
    const bool nearly_all = size >= 99.5 && size < 100;
    if (nearly_all) {
        return fmt::format("{:.1f}%", std::trunc(percent * 10) / 10);
    }
    return fmt::format("{:.{}f}%", percent, size > 0 && size < 9.95 ? 1 : 0);
}

std::string format_change(double ratio) {
    if (!std::isfinite(ratio) || std::abs(ratio) >= 10) {
        return format_factor(ratio);
    }
    const double percent = (ratio - 1) * 100;
    if (std::abs(percent) < 0.05) {
        return "0.0%";
    }
    return fmt::format("{:+.{}f}%", percent, percent >= 99.95 ? 0 : 1);
}

std::string format_factor(double ratio) {
    return std::isfinite(ratio) ? significant_digits(ratio, 3) + "×" : "undefined";
}

std::string format_count(std::size_t count) {
    return with_thousands(std::to_string(count));
}

std::string count_of(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

} // namespace pmubench
