#include "analysis/report/document/markup.h"

#include "analysis/base/text.h"
#include "analysis/report/document/width.h"

namespace pmubench {

std::string escape_markup(std::string_view text) {
    const std::string clean = printable(text);
    std::string escaped;
    for (const Glyph& glyph : Glyphs(clean)) {
        switch (glyph.code) {
        case U'&': escaped += "&amp;"; break;
        case U'<': escaped += "&lt;"; break;
        case U'>': escaped += "&gt;"; break;
        case U'"': escaped += "&quot;"; break;
        case 0xFFFE: // XML has no way to write these two
        case 0xFFFF: escaped += "\uFFFD"; break;
        default: escaped += glyph.text;
        }
    }
    return escaped;
}

std::string escape_markup_lines(std::string_view text) {
    std::vector<std::string> lines;
    for (const std::string_view line : split(text, '\n')) {
        lines.push_back(escape_markup(line));
    }
    return join(lines, "\n");
}

std::string backslash_before(std::string_view signs, std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        escaped.append(signs.find(letter) == std::string_view::npos ? 0 : 1, '\\') += letter;
    }
    return escaped;
}

} // namespace pmubench
