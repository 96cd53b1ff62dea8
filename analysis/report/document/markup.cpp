#include "analysis/report/document/markup.h"

#include "analysis/base/text.h"

#include <boost/algorithm/string/replace.hpp>

namespace pmubench {

std::string escape_markup(std::string_view text) {
    std::string escaped = spell_out(text, "&<>\"", [](const Glyph& glyph) -> std::string {
        switch (glyph.code) {
        case '&': return "&amp;";
        case '<': return "&lt;";
        case '>': return "&gt;";
        case '"': return "&quot;";
        case ':': return "&#58;";
        case '#': return "&#35;";
        default: return printable(glyph.text);
        }
    });
    for (const char* unwritable : {"\xef\xbf\xbe", "\xef\xbf\xbf"}) { // XML has no U+FFFE or U+FFFF
        boost::replace_all(escaped, unwritable, "\ufffd");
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
