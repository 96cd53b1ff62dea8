#include "analysis/io/import/written_number.h"

#include "analysis/base/text.h"

#include <array>
#include <string>
#include <utility>

namespace pmubench {
namespace {

bool has_digit_at(std::string_view text, std::size_t index) {
    return index < text.size() && text[index] >= '0' && text[index] <= '9';
}

std::size_t count_leading_digits(std::string_view text) {
    std::size_t count = 0;
    while (has_digit_at(text, count)) {
        ++count;
    }
    return count;
}

// The length of a separator that can only group thousands: a space of some width, or a Swiss apostrophe.
std::size_t grouping_separator_length(std::string_view text) {
    if (text.starts_with(' ') || text.starts_with('\'')) {
        return 1;
    }
    for (const std::string_view separator : {"\u00a0", "\u202f", "\u2009", "\u2019"}) {
        if (text.starts_with(separator)) {
            return separator.size();
        }
    }
    return 0;
}

std::optional<double> parse_long_digits(std::string_view text, std::size_t decimals, std::string_view exponent) {
    std::string plain(text);
    std::erase_if(plain, [](char c) { return c < '0' || c > '9'; });
    return parse_number(plain.insert(plain.size() - decimals, decimals > 0 ? "." : "").append(exponent));
}

// Up to 15 digits are exact as a double, as are these powers, so that one division rounds correctly.
constexpr std::array exact_powers_of_ten{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                         1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

// Digits as they are read, whatever stands between them.
struct DigitRun {
    std::uint64_t whole = 0;
    std::size_t count = 0;

    // Takes the digits from this position on, and returns how many there were.
    std::size_t take(std::string_view text, std::size_t start) {
        std::size_t end = start;
        for (; has_digit_at(text, end); ++end) {
            whole = whole * 10 + static_cast<std::uint64_t>(text[end] - '0');
        }
        count += end - start;
        return end - start;
    }

    std::optional<double> value(std::string_view text, std::size_t decimals, std::string_view exponent = {}) const {
        if (count >= exact_powers_of_ten.size() || !exponent.empty()) {
            return parse_long_digits(text, decimals, exponent);
        }
        const auto exact = static_cast<double>(static_cast<std::int64_t>(whole));
        return decimals == 0 ? exact : exact / exact_powers_of_ten[decimals];
    }
};

// The digits of a number, and the separators between them.
struct Mantissa {
    std::string_view text;
    DigitRun digits;
    std::size_t separators = 0;
    char first = 0, last = 0;    // separators: '.', ',', or '_' for one that can only group
    std::size_t last_digits = 0; // after the last separator
    // Whether all separators, or all but the last, are alike and stand where they would between thousands.
    bool grouped = true, grouped_before_last = true;
};

// The last group has three digits; those before it may have two, as in India.
Mantissa take_mantissa(std::string_view& text) {
    Mantissa mantissa;
    const std::size_t leading = mantissa.digits.take(text, 0);
    bool may_group = leading >= 1 && leading <= 3 && text[0] != '0';
    std::size_t end = leading;
    for (std::size_t inner_digits = 0; end < text.size();) {
        const bool is_mark = text[end] == '.' || text[end] == ',';
        const std::size_t length = is_mark ? 1 : grouping_separator_length(text.substr(end));
        const std::size_t digits = length > 0 ? count_leading_digits(text.substr(end + length)) : 0;
        if (digits == 0 || (!is_mark && (digits != 3 || mantissa.last == '.' || mantissa.last == ','))) {
            break;
        }
        mantissa.last = is_mark ? text[end] : '_';
        if (mantissa.separators++ == 0) {
            mantissa.first = mantissa.last;
        } else {
            inner_digits = inner_digits == 0 ? mantissa.last_digits : inner_digits;
            may_group = may_group && mantissa.last_digits == inner_digits && (inner_digits == 2 || inner_digits == 3);
        }
        may_group = may_group && mantissa.last == mantissa.first;
        mantissa.grouped_before_last = std::exchange(mantissa.grouped, may_group && digits == 3);
        mantissa.last_digits = digits;
        end += length + mantissa.digits.take(text, end + length);
    }
    mantissa.text = text.substr(0, end);
    text.remove_prefix(end);
    return mantissa;
}

std::string_view take_exponent(std::string_view& text) {
    if (!text.starts_with('e') && !text.starts_with('E')) {
        return {};
    }
    const std::size_t start = text.size() > 1 && (text[1] == '+' || text[1] == '-') ? 2 : 1;
    const std::size_t digits = count_leading_digits(text.substr(start));
    const std::string_view exponent = text.substr(0, digits > 0 ? start + digits : 0);
    text.remove_prefix(exponent.size());
    return exponent;
}

std::optional<double> value_under_mark(const Mantissa& mantissa, char mark, std::string_view exponent, double sign) {
    const bool has_decimals = mantissa.last == mark;
    const bool has_groups = mantissa.separators > (has_decimals ? 1 : 0);
    if (has_groups && (mantissa.first == mark || !exponent.empty() ||
                       !(has_decimals ? mantissa.grouped_before_last : mantissa.grouped))) {
        return std::nullopt;
    }
    const auto value = mantissa.digits.value(mantissa.text, has_decimals ? mantissa.last_digits : 0, exponent);
    return value ? std::optional(*value * sign) : std::nullopt;
}

} // namespace

DecimalMark WrittenNumber::evidence() const {
    if (with_point.has_value() == with_comma.has_value()) {
        return DecimalMark::unknown;
    }
    return with_point ? DecimalMark::point : DecimalMark::comma;
}

double WrittenNumber::value(DecimalMark mark) const {
    return mark == DecimalMark::comma ? with_comma.value_or(with_point.value_or(0))
                                      : with_point.value_or(with_comma.value_or(0));
}

std::optional<WrittenNumber> parse_written_number(std::string_view text) {
    text = trim(text);
    double sign = 1;
    if (!has_digit_at(text, 0)) {
        constexpr std::string_view minus_sign = "\u2212";
        sign = text.starts_with('-') || text.starts_with(minus_sign) ? -1 : 1;
        text.remove_prefix(text.starts_with(minus_sign)        ? minus_sign.size()
                           : sign < 0 || text.starts_with('+') ? 1
                                                               : 0);
    }
    const Mantissa mantissa = take_mantissa(text);
    if (mantissa.text.empty()) {
        return std::nullopt;
    }
    const std::string_view exponent = take_exponent(text);
    WrittenNumber number;
    number.with_point = value_under_mark(mantissa, '.', exponent, sign);
    number.with_comma = mantissa.separators == 0 ? number.with_point : value_under_mark(mantissa, ',', exponent, sign);
    number.suffix = trim(text.substr(text.starts_with('\'') ? 0 : grouping_separator_length(text)));
    return number.with_point || number.with_comma ? std::optional(number) : std::nullopt;
}

std::optional<double> parse_ungrouped_number(std::string_view text) {
    DigitRun digits;
    const std::size_t mark = digits.take(text, 0);
    const bool has_mark = mark < text.size() && (text[mark] == '.' || text[mark] == ',');
    const std::size_t decimals = has_mark ? digits.take(text, mark + 1) : 0;
    if (mark > 0 && mark + (decimals > 0 ? 1 + decimals : 0) == text.size()) {
        return digits.value(text, decimals);
    }
    return parse_number(text);
}

} // namespace pmubench
