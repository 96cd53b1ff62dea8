#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace pmubench {

enum class DecimalMark : std::uint8_t { unknown, point, comma };

// A number as people and locales write it: "1,234.5", "19.730,56", "1 234", "1,5E-03", "40.9%", "3.6 GHz".
struct WrittenNumber {
    std::optional<double> with_point, with_comma; // its value under each decimal mark that fits; at least one does
    std::string_view suffix;                      // what follows it, trimmed

    bool ambiguous() const { return with_point && with_comma && *with_point != *with_comma; }
    DecimalMark evidence() const; // the mark that it proves, if any
    // The mark matters only when the number is ambiguous.
    double value(DecimalMark mark) const;
};

// The number at the start of the text.
std::optional<WrittenNumber> parse_written_number(std::string_view text);

// The whole text as a number that a program printed without grouping, with a decimal point or comma.
std::optional<double> parse_ungrouped_number(std::string_view text);

} // namespace pmubench
