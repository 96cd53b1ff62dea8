#include "analysis/base/text.h"
#include "analysis/model/note.h"
#include "analysis/report/document/numbers.h"
#include "analysis/report/document/width.h"
#include "analysis/report/print/terminal.h"

#include <algorithm>

namespace pmubench {
namespace {

void print_text_title(Terminal& terminal, std::string_view title, Tone tone) {
    if (!title.empty()) {
        terminal.paragraph(elide(printable(title), widest_page), 0, tone == Tone::plain ? Tone::strong : tone);
    }
}

void print_text_facts(Terminal& terminal, const std::vector<Fact>& facts) {
    std::size_t widest = 0;
    for (const Fact& fact : facts) {
        widest = std::max(widest, width_of(fact.name));
    }
    const std::size_t indent = widest + 4;
    for (const Fact& fact : facts) {
        terminal.move_to(2).put(fact.name, Tone::faint);
        terminal.paragraph(elide(printable(fact.value), 3 * terminal.width()), indent);
    }
}

void print_text_section(Terminal& terminal, const Section& section) {
    if (section.table.size > 0 || (section.charts.empty() && !section.caption.empty())) {
        terminal.gap();
        print_text_title(terminal, section.title, section.tone);
        print_text_table(terminal, section.table);
        if (!section.caption.empty()) {
            terminal.paragraph(printable(section.caption), 2, Tone::faint);
        }
    }
    const std::size_t brief_charts = 4;
    for (std::size_t i = 0; i < section.charts.size() && (terminal.details() || i < brief_charts); ++i) {
        print_text_chart(terminal, section.charts[i]);
    }
}

void print_text_note(Terminal& terminal, const DocumentNote& note) {
    const std::vector<std::string_view> lines = split(note.message, '\n');
    const std::string subject = note.subject.empty() ? "" : elide(printable(note.subject), terminal.width()) + ": ";
    terminal.move_to(2).put("[" + elide(printable(note.code), 40) + "]", note.tone).put(" ");
    terminal.paragraph(subject + printable(lines.empty() ? "" : lines.front()), 4);
    for (std::size_t i = 1; i < lines.size(); ++i) {
        const std::string line = printable(lines[i]);
        if (note.code == NoteCode("settle-with").text()) { // a command, which must stay whole to be pasted
            terminal.move_to(6).put(line).end_line();
            continue;
        }
        for (const std::string_view part : wrap(line, terminal.width() - 6)) {
            terminal.move_to(4).put("│", Tone::faint).move_to(6).put(part).end_line();
        }
    }
}

void print_text_notes(Terminal& terminal, const std::vector<DocumentNote>& notes) {
    if (notes.empty()) {
        return;
    }
    terminal.gap();
    print_text_title(terminal, "Notes", Tone::strong);
    std::size_t left_out = 0;
    for (const DocumentNote& note : notes) {
        if (note.detail && !terminal.details()) {
            ++left_out;
        } else {
            print_text_note(terminal, note);
        }
    }
    if (left_out > 0) {
        terminal.paragraph("… and " + format_count(left_out) + " more like these (--details)", 2, Tone::faint);
    }
}

} // namespace

void print_text(std::ostream& out, const Document& document, const PrintOptions& options) {
    Terminal terminal(out, options);
    print_text_title(terminal, document.title, Tone::strong);
    print_text_facts(terminal, document.facts);
    std::size_t rows_left_out = 0;
    for (const Section& section : document.sections) {
        if (options.details ? !section.digest : !section.detail) {
            print_text_section(terminal, section);
        } else if (section.detail) {
            rows_left_out += section.table.size;
        }
    }
    if (rows_left_out > 0) {
        terminal.gap();
        terminal.paragraph("--details adds " + count_of(rows_left_out, "row") + ".", 0, Tone::faint);
    }
    print_text_notes(terminal, document.notes);
    terminal.gap();
    print_text_title(terminal, document.verdict.text, document.verdict.tone);
}

} // namespace pmubench
