#include "analysis/base/text.h"

#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>

namespace pmubench {
namespace {

char ascii_lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

// Insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> before_last(b.size() + 1);
    std::vector<std::size_t> last(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        before_last.swap(last);
        last.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = std::min(row[j], before_last[j - 2] + 1);
            }
        }
    }
    return row.back();
}

// Terminals obey the C1 controls too. The others reorder the text around them, or end its line.
bool is_control(char32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x61c || code == 0x200e || code == 0x200f ||
           (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

// GitHub obeys "::" at the start of a line. It, Azure and TeamCity obey "##[", "##vso[" or "##teamcity[" anywhere.
bool starts_log_command(std::string_view rest, bool starts_line) {
    if (!rest.starts_with("##")) {
        return starts_line && rest.starts_with("::");
    }
    const auto end =
        std::find_if(rest.begin() + 2, rest.end(), [](char letter) { return std::isalpha(letter & 0xff) == 0; });
    return end != rest.end() && *end == '[';
}

} // namespace

std::string_view trim(std::string_view text) {
    const auto is_space = [](char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); };
    return boost::trim_copy_if(text, is_space);
}

std::string lower_case(std::string_view text) {
    std::string lowered(text);
    std::transform(lowered.begin(), lowered.end(), lowered.begin(), ascii_lower);
    return lowered;
}

bool equals_ignoring_case(std::string_view a, std::string_view b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [](char x, char y) { return ascii_lower(x) == ascii_lower(y); });
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    boost::split(parts, text, [separator](char letter) { return letter == separator; });
    return parts;
}

std::string join(const std::vector<std::string>& items, std::string_view separator) {
    return fmt::to_string(fmt::join(items, separator));
}

std::optional<double> parse_number(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) {
        text.remove_prefix(1);
    }
    double number = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
    if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size() || !std::isfinite(number)) {
        return std::nullopt;
    }
    return number;
}

std::string suggestion(std::string_view wanted, const std::vector<std::string>& candidates) {
    constexpr std::size_t longest_name = 200;
    const std::string lowered = lower_case(wanted.substr(0, longest_name));
    const std::string* nearest = nullptr;
    std::size_t best = std::max<std::size_t>(lowered.size() / 3, lowered.size() > 3 ? 2 : 1) + 1;
    for (const std::string& candidate : candidates) {
        if (candidate.size() >= lowered.size() + best || lowered.size() >= candidate.size() + best) {
            continue; // the lengths alone are too far apart
        }
        const std::size_t distance = edit_distance(lowered, lower_case(candidate.substr(0, longest_name)));
        if (distance < best) {
            best = distance;
            nearest = &candidate;
        }
    }
    return nearest == nullptr ? "" : fmt::format("; did you mean '{}'?", *nearest);
}

Glyphs& Glyphs::operator++() {
    utf8proc_int32_t code = 0;
    const auto length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(rest_.data()), std::ssize(rest_), &code);
    current_ = length < 0 ? Glyph{"\ufffd", U'\ufffd'} : Glyph{rest_.substr(0, length), static_cast<char32_t>(code)};
    rest_.remove_prefix(length < 0 ? 1 : length);
    return *this;
}

std::size_t Glyph::width() const {
    return code < 0x80 ? 1 : utf8proc_charwidth(static_cast<utf8proc_int32_t>(code));
}

bool Glyph::is_blank() const {
    const utf8proc_category_t category = utf8proc_category(static_cast<utf8proc_int32_t>(code));
    return category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CF;
}

std::string utf8_of(char32_t code) {
    std::string bytes(4, '\0');
    bytes.resize(
        utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), reinterpret_cast<utf8proc_uint8_t*>(bytes.data())));
    return bytes;
}

std::string valid_utf8(std::string_view text) {
    std::string valid;
    for (const Glyph& glyph : Glyphs(text)) {
        valid += glyph.text;
    }
    return valid;
}

std::string spell_out(std::string_view text, std::string_view signs, std::string (*spelling)(const Glyph&)) {
    std::string spelled;
    spelled.reserve(text.size());
    bool starts_line = true, in_command = false;
    for (const Glyph& glyph : Glyphs(text)) {
        const char32_t code = glyph.code;
        const bool is_sign = code < 0x80 && signs.find(static_cast<char>(code)) != std::string_view::npos;
        if (in_command || is_sign || is_control(code)) {
            spelled += spelling(glyph);
        } else {
            spelled += glyph.text;
        }
        in_command = (code == ':' || code == '#') && starts_log_command({glyph.text.begin(), text.end()}, starts_line);
        starts_line = code == '\n' || code == '\r' || (starts_line && glyph.is_blank());
    }
    return spelled;
}

std::string printable(std::string_view text) {
    return spell_out(text, "", [](const Glyph& glyph) -> std::string {
        switch (const std::uint32_t code = glyph.code) {
        case '\n': return "\\n";
        case '\t': return "\\t";
        case '\r': return "\\r";
        case ':': return "\\:";
        case '#': return "\\#";
        default: return code < 0x100 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
        }
    });
}

} // namespace pmubench
