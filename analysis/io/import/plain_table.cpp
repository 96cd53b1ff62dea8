#include "analysis/io/import/plain_table.h"

#include "analysis/base/text.h"

#include <fmt/core.h>

#include <charconv>

namespace pmubench::plain_table {
namespace {

// Whether a spreadsheet would take the text for a formula, but for apostrophes and blanks before it. Such text is
// written with one more apostrophe, so the reader always drops exactly one.
bool resembles_formula(std::string_view text) {
    for (const Glyph& glyph : Glyphs(text)) {
        if (std::u32string_view(U"=+-@\t\r\n＝＋－＠").find(glyph.code) != std::u32string_view::npos) {
            return true;
        }
        if (glyph.code != '\'' && !glyph.is_blank()) {
            break;
        }
    }
    return false;
}

// The character that a \uXXXX at the start stands for, if it is one that `guarded` may write so; else nothing.
std::string escaped_at(std::string_view text) {
    std::uint32_t code = 0;
    if (!text.starts_with("\\u") || text.size() < 6 ||
        std::from_chars(&text[2], &text[5] + 1, code, 16).ptr != &text[5] + 1) {
        return "";
    }
    std::string character = utf8_of(code);
    const bool ours =
        code == '\\' || code == ':' || code == '#' || (code > 0xff && printable(character) == text.substr(0, 6));
    return ours ? character : "";
}

} // namespace

std::string guarded(std::string_view text) {
    std::string cell = resembles_formula(text) ? "'" : "";
    for (; !text.empty(); text.remove_prefix(1)) {
        cell += escaped_at(text).empty() ? text.substr(0, 1) : "\\u005c";
    }
    return spell_out(cell, "", [](const Glyph& glyph) {
        const std::uint32_t code = glyph.code;
        return code > 0xff || code == ':' || code == '#' ? fmt::format("\\u{:04x}", code) : std::string(glyph.text);
    });
}

std::string unguarded(std::string_view cell) {
    std::string text;
    for (std::size_t at = 0; (at = cell.find('\\')) != std::string_view::npos;) {
        const std::string character = escaped_at(cell.substr(at));
        text.append(cell.substr(0, at)).append(character.empty() ? "\\" : character);
        cell.remove_prefix(at + (character.empty() ? 1 : 6));
    }
    text += cell;
    return text.erase(0, text.starts_with('\'') && resembles_formula(text) ? 1 : 0);
}

} // namespace pmubench::plain_table
