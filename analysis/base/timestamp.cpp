#include "analysis/base/timestamp.h"

#include "analysis/base/error.h"
#include "analysis/base/text.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <fmt/core.h>

namespace pmubench {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

// Moves past the first of the strptime patterns that fits.
bool take_time_pattern(const char*& text, std::initializer_list<const char*> patterns, std::tm& parts) {
    for (const char* pattern : patterns) {
        std::tm tried = parts;
        if (const char* end = strptime(text, pattern, &tried)) {
            parts = tried;
            text = end;
            return true;
        }
    }
    return false;
}

void take_time_of_day(const char*& text, std::tm& parts) {
    const char* clock = text + (*text == 'T' || *text == 't' || *text == ',' || *text == '_' ? 1 : 0);
    if (!take_time_pattern(clock, {" %I:%M:%S %p", " %I:%M %p", " %H:%M:%S", " %H:%M", "%2H%2M%2S"}, parts)) {
        return;
    }
    if (*clock == '.' || *clock == ',') {
        do {
            ++clock;
        } while (*clock >= '0' && *clock <= '9');
    }
    text = clock;
}

// Seconds east of UTC. Abbreviations such as CST name several zones, so only offsets are read.
std::optional<long> parse_zone_offset(std::string_view text) {
    std::string zone = lower_case(trim(text));
    if (zone.starts_with("utc") || zone.starts_with("gmt")) {
        zone.erase(0, 3);
    }
    if (zone.empty() || zone == "z") {
        return 0;
    }
    std::tm parts{};
    const char* end = strptime(zone.c_str(), "%z", &parts);
    return end != nullptr && *end == '\0' ? std::optional(parts.tm_gmtoff) : std::nullopt;
}

// Reads 25/12/2026 and 12/25/2026, and refuses 01/02/2026.
bool take_date_with_year_last(const char*& text, std::tm& parts) {
    const char* const whole = text;
    const char* month_first_end = text;
    std::tm month_first{};
    const bool as_month_first = take_time_pattern(month_first_end, {"%m/%d/%Y", "%m-%d-%Y"}, month_first);
    const bool as_day_first = take_time_pattern(text, {"%d/%m/%Y", "%d-%m-%Y"}, parts);
    if (as_day_first && as_month_first && parts.tm_mon != month_first.tm_mon) {
        throw Error(fmt::format("the date '{}' is ambiguous: the day or the month may come first; write YYYY-MM-DD",
                                printable(whole)));
    }
    if (as_month_first) {
        parts = month_first;
        text = month_first_end;
    }
    return as_day_first || as_month_first;
}

bool take_date_and_time(const char*& text, std::tm& parts) {
    if (take_time_pattern(text, {"%a %b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S UTC %Y"}, parts)) {
        return true;
    }
    const bool year_first = std::string_view(text).find_first_not_of(decimal_digits) >= 4;
    take_time_pattern(text, {"%a, ", "%a "}, parts);
    const bool found =
        year_first ? take_time_pattern(text, {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%4Y%2m%2d"}, parts)
                   : take_date_with_year_last(text, parts) ||
                         take_time_pattern(text, {"%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y"}, parts);
    if (found) {
        take_time_of_day(text, parts);
    }
    return found;
}

std::optional<std::int64_t> parse_calendar_time(const std::string& text) {
    std::tm parts{};
    const char* rest = text.c_str();
    if (text.find('\0') != std::string::npos || !take_date_and_time(rest, parts)) {
        return std::nullopt;
    }
    const auto date = std::chrono::year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday;
    const auto offset = parse_zone_offset(rest);
    if (!offset || !date.ok() || parts.tm_year < 0) {
        return std::nullopt;
    }
    return timegm(&parts) - *offset;
}

// Nine or ten digits are seconds and thirteen are milliseconds; fewer could be a date or a spreadsheet's day number.
std::optional<std::int64_t> parse_epoch_time(std::string_view text) {
    const bool marked = text.starts_with('@');
    text.remove_prefix(marked ? 1 : 0);
    const std::size_t digits = std::min(text.find_first_not_of(decimal_digits), text.size());
    const auto number = parse_number(text);
    if (!number || text.find_first_not_of("0123456789.") != std::string_view::npos) {
        return std::nullopt;
    }
    if (digits == 13) {
        return static_cast<std::int64_t>(*number / 1000);
    }
    return digits <= 10 && (marked || digits >= 9) ? std::optional(static_cast<std::int64_t>(*number)) : std::nullopt;
}

} // namespace

std::string format_time(std::int64_t seconds) {
    const std::time_t time = seconds;
    std::tm parts{};
    if (gmtime_r(&time, &parts) == nullptr) {
        throw Error(fmt::format("the time {} is out of range", seconds));
    }
    return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", parts.tm_year + 1900L, parts.tm_mon + 1, parts.tm_mday,
                       parts.tm_hour, parts.tm_min, parts.tm_sec);
}

std::int64_t parse_time(std::string_view text) {
    text = trim(text);
    if (const auto seconds = parse_epoch_time(text)) {
        return *seconds;
    }
    if (const auto seconds = parse_calendar_time(std::string(text))) {
        return *seconds;
    }
    throw Error(fmt::format("'{}' is not a date; write it as 2026-03-01 or 2026-03-01T02:00:00+01:00",
                            printable(text.substr(0, 80))));
}

} // namespace pmubench
