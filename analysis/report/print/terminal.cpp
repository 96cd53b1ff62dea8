#include "analysis/report/print/terminal.h"

#include "analysis/base/text.h"
#include "analysis/report/document/width.h"

#include <algorithm>
#include <ostream>

namespace pmubench {
namespace {

std::string_view escape_for(Tone tone) {
    switch (tone) {
    case Tone::faint: return "\x1b[2m";
    case Tone::strong: return "\x1b[1m";
    case Tone::good: return "\x1b[32m";
    case Tone::bad: return "\x1b[1;31m";
    case Tone::warning: return "\x1b[33m";
    case Tone::plain: break;
    }
    return "";
}

} // namespace

Terminal& Terminal::put(std::string_view text, Tone tone) {
    if (text.empty()) {
        return *this;
    }
    // Wrapping may have brought a log command to the start of a line.
    const std::string guarded = line_.empty() ? printable(text) : "";
    text = guarded.empty() ? text : guarded;
    line_.append(column_ - written_, ' ');
    if (options_.colour && tone != Tone::plain) {
        line_.append(escape_for(tone)).append(text).append("\x1b[0m");
    } else {
        line_.append(text);
    }
    column_ += width_of(text);
    written_ = column_;
    return *this;
}

Terminal& Terminal::move_to(std::size_t column) {
    column_ = std::max(column_, column);
    return *this;
}

void Terminal::end_line() {
    if (gap_wanted_) {
        out_ << '\n';
    }
    line_ += '\n';
    out_ << line_;
    line_.clear();
    written_ = column_ = 0;
    started_ = true;
    gap_wanted_ = false;
}

void Terminal::paragraph(std::string_view text, std::size_t indent, Tone tone) {
    if (column_ > indent) {
        const std::string_view first = wrap(text, width() - std::min(column_, width() - 2)).front();
        put(first, tone).end_line();
        text.remove_prefix(first.size());
        text.remove_prefix(text.starts_with(' ') ? 1 : 0);
        if (text.empty()) {
            return;
        }
    }
    for (const std::string_view line : wrap(text, width() - indent)) {
        move_to(indent).put(line, tone).end_line();
    }
}

} // namespace pmubench
