#include "analysis/base/json_writer.h"

#include "analysis/base/text.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <ostream>
#include <utility>

namespace pmubench {

JsonWriter& JsonWriter::begin_object() {
    return begin('{', '}');
}

JsonWriter& JsonWriter::begin_array() {
    return begin('[', ']');
}

JsonWriter& JsonWriter::begin(char opener, char closer) {
    separate();
    buffer_ += opener;
    open_.push_back({closer});
    return *this;
}

JsonWriter& JsonWriter::end() {
    constexpr std::size_t block = 1 << 15;
    const Container closed = open_.back();
    open_.pop_back();
    if (!closed.empty && open_.size() < line_depth_) {
        new_line();
    }
    buffer_ += closed.closer;
    if (open_.empty()) {
        buffer_ += '\n';
    }
    if (open_.empty() || buffer_.size() > block) {
        out_ << buffer_;
        buffer_.clear();
    }
    return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
    value(name);
    buffer_ += ": ";
    after_key_ = true;
    return *this;
}

JsonWriter& JsonWriter::null() {
    return literal("null");
}

JsonWriter& JsonWriter::value(std::string_view text) {
    separate();
    buffer_ += '"';
    buffer_ += spell_out(text, "\"\\", [](const Glyph& glyph) -> std::string {
        switch (const std::uint32_t code = glyph.code) {
        case '"': return "\\\"";
        case '\\': return "\\\\";
        case '\n': return "\\n";
        case ':': return ":"; // no line of JSON starts within a string
        default: return fmt::format("\\u{:04x}", code);
        }
    });
    buffer_ += '"';
    return *this;
}

JsonWriter& JsonWriter::value(double number) {
    if (!std::isfinite(number)) {
        return null();
    }
    // Counts read better as 100000000 than as 1e+08.
    const bool whole = std::abs(number) < 1e15 && number == std::floor(number);
    std::array<char, 32> digits{};
    const auto written = whole ? std::to_chars(digits.begin(), digits.end(), static_cast<long long>(number))
                               : std::to_chars(digits.begin(), digits.end(), number, std::chars_format::general);
    return literal({digits.data(), written.ptr});
}

JsonWriter& JsonWriter::literal(std::string_view text) {
    separate();
    buffer_ += text;
    return *this;
}

void JsonWriter::separate() {
    if (std::exchange(after_key_, false) || open_.empty()) {
        return;
    }
    const bool first = std::exchange(open_.back().empty, false);
    if (open_.size() <= line_depth_) {
        buffer_ += first ? "" : ",";
        new_line();
    } else {
        buffer_ += first ? "" : ", ";
    }
}

void JsonWriter::new_line() {
    buffer_ += '\n';
    buffer_.append(2 * open_.size(), ' ');
}

} // namespace pmubench
