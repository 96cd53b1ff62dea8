#pragma once

#include <string>
#include <string_view>
#include <vector>

// Text measured in terminal columns, whatever the locale. Each function takes what `printable` returns.
namespace pmubench {

std::size_t width_of(std::string_view text);
// With "…" in place of the middle, if it is too wide.
std::string elide(std::string_view text, std::size_t width);
// Broken at spaces where there are any. There is always at least one line.
std::vector<std::string_view> wrap(std::string_view text, std::size_t width);

struct Glyph {
    std::string_view text; // its bytes
    char32_t code = 0;
    std::size_t width = 0;
};

// The characters of a text, for a range-based loop.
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

} // namespace pmubench
