#include "analysis/report/document/width.h"

#include "analysis/base/text.h"

#include <algorithm>
#include <cctype>

namespace pmubench {
namespace {

// The bytes at the start of the text that fit the width.
std::size_t bytes_within(std::string_view text, std::size_t width) {
    std::size_t end = 0;
    for (const Glyph& glyph : Glyphs(text)) {
        if (glyph.width() > width) {
            break;
        }
        width -= glyph.width();
        end += glyph.text.size();
    }
    return end;
}

// The name with "…" for what its lists of template arguments and parameters hold, from this depth of nesting on.
std::string without_lists(std::string_view name, std::size_t depth) {
    std::string kept;
    std::vector<std::size_t> open; // where in `kept` the content of each unfinished list starts
    for (const char letter : name) {
        const bool in_operator =
            kept.ends_with("operator") || kept.ends_with("operator<") || kept.ends_with("operator>");
        const bool follows_name = !kept.empty() && kept.back() != ' ' && kept.back() != ':' && kept.back() != '=';
        if (letter == '(' ? follows_name || !open.empty() : letter == '<' && follows_name && !in_operator) {
            open.push_back(kept.size() + 1);
        } else if (!open.empty() && (letter == ')' || (letter == '>' && !in_operator && !kept.ends_with('-')))) {
            if (open.size() > depth && kept.size() > open.back() + 1) {
                kept.erase(open.back()).append("…");
            }
            open.pop_back();
        }
        kept += letter;
    }
    return kept;
}

} // namespace

std::size_t width_of(std::string_view text) {
    std::size_t width = 0;
    for (const Glyph& glyph : Glyphs(text)) {
        width += glyph.width();
    }
    return width;
}

std::string elide(std::string_view name, std::size_t width) {
    std::string shorter(name);
    for (std::size_t depth = 3; depth > 0 && width_of(shorter) > width;) {
        shorter = without_lists(name, --depth);
    }
    const std::string_view text = shorter;
    const std::size_t whole = width_of(text);
    if (whole <= width) {
        return shorter;
    }
    const std::size_t room = std::max<std::size_t>(width, 1) - 1;
    const std::size_t tail_width = room / 3;
    std::string_view tail = text.substr(bytes_within(text, whole - tail_width));
    if (width_of(tail) > tail_width) {
        tail.remove_prefix(bytes_within(tail, 2)); // the cut fell inside a wide character
    }
    return std::string(text.substr(0, bytes_within(text, room - tail_width))).append("…").append(tail);
}

std::vector<std::string_view> wrap(std::string_view text, std::size_t width) {
    std::vector<std::string_view> lines;
    do {
        std::size_t end = bytes_within(text, std::max<std::size_t>(width, 2));
        std::size_t next = end;
        if (end < text.size()) {
            const std::size_t space = text.rfind(' ', end);
            if (space != std::string_view::npos && space > end / 3) {
                end = space;
                next = space + 1;
            } else if (text.substr(end).starts_with("::") && std::isgraph(text[end - 1] & 0xff) != 0) {
                next = --end; // or the next line would have to be escaped as a log command
            }
        }
        lines.push_back(text.substr(0, end));
        text.remove_prefix(next);
    } while (!text.empty());
    return lines;
}

} // namespace pmubench
