#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pmubench {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
bool equals_ignoring_case(std::string_view a, std::string_view b);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& items, std::string_view separator);

// The whole text as a finite number in the C locale.
std::optional<double> parse_number(std::string_view text);

// "; did you mean 'X'?" for the nearest candidate, or "" when none is near.
std::string suggestion(std::string_view wanted, const std::vector<std::string>& candidates);

struct Glyph {
    std::string_view text; // its bytes
    char32_t code = 0;

    std::size_t width() const; // in terminal columns, whatever the locale
    bool is_blank() const;     // a space, a control or a format character
};

// The characters of a text, for a range-based loop. A byte that is not part of valid UTF-8 comes as U+FFFD.
class Glyphs {
  public:
    explicit Glyphs(std::string_view text) : rest_(text) { ++*this; }

    Glyphs begin() const { return *this; }
    std::nullptr_t end() const { return nullptr; }
    bool operator!=(std::nullptr_t) const { return !current_.text.empty(); }
    const Glyph& operator*() const { return current_; }
    Glyphs& operator++();

  private:
    std::string_view rest_;
    Glyph current_;
};

std::string utf8_of(char32_t code);
// Replaces each byte that is not part of valid UTF-8 with U+FFFD.
std::string valid_utf8(std::string_view text);
// Valid UTF-8 in which `spelling` replaces the ASCII `signs`, and what a terminal or a CI server would obey: control
// characters, bidirectional ones too, and the second ':' or '#' of a log command.
std::string spell_out(std::string_view text, std::string_view signs, std::string (*spelling)(const Glyph&));
// The same with backslashes, as in \n, \x1b or :\:error. Doing it twice changes nothing more.
std::string printable(std::string_view text);

} // namespace pmubench
