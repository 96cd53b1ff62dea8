#include "analysis/base/text.h"
#include "analysis/model/note.h"
#include "analysis/report/document/document.h"
#include "analysis/report/document/markup.h"
#include "analysis/report/document/numbers.h"
#include "analysis/report/document/short_names.h"
#include "analysis/report/document/width.h"

#include <algorithm>
#include <cctype>
#include <ostream>
#include <utility>

namespace pmubench {
namespace {

// GitHub counts characters. Counting bytes is on the safe side, and the margin holds what closes a cut part.
constexpr std::size_t comment_limit = 65'536, comment_margin = 1'000;

std::string escape_markdown(std::string_view raw, std::size_t width = 1000) {
    const std::string text = elide(printable(raw), width);
    const auto is_word = [&](std::size_t at) {
        return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
    };
    std::string escaped;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char byte = text[at];
        if (byte == '<' || byte == '>' || byte == '&') {
            escaped += byte == '<' ? "&lt;" : byte == '>' ? "&gt;" : "&amp;";
        } else if ((byte == '@' || byte == '#') && !is_word(at - 1) && is_word(at + 1)) {
            escaped.append(1, byte).append("&#8203;"); // or GitHub would notify a user or link an issue
        } else if (std::string_view("\\`*[]|~$#").find(byte) != std::string_view::npos ||
                   (byte == '_' && !(is_word(at - 1) && is_word(at + 1)))) {
            escaped.append(1, '\\').append(1, byte);
        } else {
            escaped += byte;
        }
    }
    return escaped;
}

std::string_view sign_for(Tone tone) {
    return tone == Tone::bad ? "❌ " : tone == Tone::warning ? "⚠️ " : tone == Tone::good ? "✅ " : "";
}

std::string markdown_cell(const Cell& cell, const ShortNames& names) {
    const std::string text = escape_markdown(names(cell.text));
    return cell.tone == Tone::bad && !text.empty() ? "**" + text + "**" : text;
}

std::string markdown_note(const DocumentNote& note) {
    const std::vector<std::string_view> lines = split(note.message, '\n');
    std::string text = "- **" + escape_markdown(note.code) + "** " +
                       (note.subject.empty() ? "" : escape_markdown(note.subject, 200) + ": ") +
                       escape_markdown(lines.empty() ? "" : lines.front()) + '\n';
    if (lines.size() > 1) {
        const std::size_t longest = note.code == NoteCode("settle-with").text() ? 4000 : 200; // a command to paste
        text += '\n';
        for (std::size_t i = 1; i < lines.size(); ++i) {
            text += "      " + elide(printable(lines[i]), longest) + '\n'; // nothing can end an indented block early
        }
        text += '\n';
    }
    return text;
}

// Text that stops growing at its limit.
class MarkdownPart {
  public:
    explicit MarkdownPart(std::size_t limit) : limit_(limit) {}

    bool add(const std::string& lines) {
        cut_ = cut_ || text_.size() + lines.size() > limit_;
        text_ += cut_ ? "" : lines;
        return !cut_;
    }
    bool cut() const { return cut_; }
    const std::string& text() const { return text_; }

    // Adds as many of the rows as fit, and returns the index of the first that did not.
    std::size_t add_rows(const Table& table, std::size_t first, std::size_t end) {
        end = std::min(end, first + limit_ / 8); // no more could fit
        Table::Content content = table.survey(first, end);
        std::erase_if(content.columns, [&](std::size_t column) { return table.headings[column].extra; });
        const ShortNames names(table, content, 120);
        std::string titles = "|", rule = "|";
        for (const std::size_t column : content.columns) {
            titles += ' ' + escape_markdown(table.headings[column].title, 60) + " |";
            rule += table.headings[column].numeric() ? "--:|" : ":--|";
        }
        std::string head =
            titles + (content.remarks ? " remark |\n" : "\n") + rule + (content.remarks ? ":--|\n" : "\n");
        for (std::size_t index = first; index < end; ++index) {
            const Row row = table.row(index);
            std::string line = std::exchange(head, "") + "|";
            for (const std::size_t column : content.columns) {
                line += ' ' + markdown_cell(row.cells[column], names) + " |";
            }
            if (!add(line + (content.remarks ? ' ' + escape_markdown(row.remark) + " |\n" : "\n"))) {
                return index;
            }
        }
        return end;
    }

  private:
    std::size_t limit_;
    std::string text_;
    bool cut_ = false;
};

class MarkdownReport {
  public:
    explicit MarkdownReport(const Document& document) : document_(document) {}

    void print(std::ostream& out) {
        // Room is given out by importance: the verdict, the notes, what changed, and then the rest.
        const std::string head = take(heading());
        const std::string notes = take(notes_part());
        std::string shown, folded;
        const auto has_details = std::any_of(document_.sections.begin(), document_.sections.end(),
                                             [](const Section& section) { return section.detail; });
        for (const Section& section : document_.sections) {
            shown += section.detail ? "" : open_section(section);
        }
        for (const Section& section : document_.sections) {
            if (section.detail || !has_details) {
                folded += folded_section(section, section.detail ? 0 : section.table.shown(false));
            }
        }
        out << head << shown << notes << (notes.empty() ? "" : "\n") << folded;
        if (cut_) {
            out << "*This report was cut to fit GitHub's limit of 65,536 characters. The HTML, JSON and CSV reports "
                   "have everything.*\n";
        }
    }

  private:
    std::string take(const MarkdownPart& part, const std::string& ending = "") {
        cut_ = cut_ || part.cut();
        std::string text = part.text().empty() ? "" : part.text() + ending;
        room_ -= std::min(room_, text.size());
        return text;
    }

    MarkdownPart heading() const {
        MarkdownPart part(room_ / 4);
        const Cell& verdict = document_.verdict;
        const std::string title = escape_markdown(document_.title, 200);
        part.add(verdict.text.empty() ? "### " + title + "\n\n"
                                      : "### " + std::string(sign_for(verdict.tone)) +
                                            escape_markdown(verdict.text, 200) + "\n\n" + title + "\n\n");
        for (const Fact& fact : document_.facts) {
            part.add("- **" + fact.name + ":** " + escape_markdown(fact.value, 300) + '\n');
        }
        part.add(document_.facts.empty() ? "" : "\n");
        return part;
    }

    MarkdownPart notes_part() const {
        MarkdownPart part(room_ / 4);
        std::string title = "#### Notes\n\n";
        for (const bool detail : {false, true}) {
            for (const DocumentNote& note : document_.notes) {
                if (note.detail == detail && !part.cut()) {
                    part.add(std::exchange(title, "") + markdown_note(note));
                }
            }
        }
        return part;
    }

    static std::string table_ending(const Section& section, std::size_t end) {
        const std::size_t more = section.table.size - end;
        return (more > 0 ? "\n… and " + format_count(more) + " more\n" : "") +
               (section.caption.empty() ? "" : "\n<sub>" + escape_markdown(section.caption, 300) + "</sub>\n") + '\n';
    }

    std::string open_section(const Section& section) {
        if (section.table.size == 0) {
            return "";
        }
        MarkdownPart part(room_ * 2 / 3); // so that one long section leaves room for the next
        part.add(section.title.empty() ? "" : "#### " + escape_markdown(section.title, 200) + "\n\n");
        const std::size_t end = part.add_rows(section.table, 0, section.table.shown(false));
        return take(part, table_ending(section, end));
    }

    std::string folded_section(const Section& section, std::size_t first) {
        if (first == section.table.size) {
            return "";
        }
        MarkdownPart part(room_);
        part.add("<details>\n<summary>" + escape_markup(elide(printable(section.title), 200)) +
                 (first > 0 ? ": the rest" : "") + "</summary>\n\n");
        const std::size_t end = part.add_rows(section.table, first, section.table.size);
        return take(part, table_ending(section, end) + "</details>\n\n");
    }

    const Document& document_;
    std::size_t room_ = comment_limit - comment_margin;
    bool cut_ = false;
};

} // namespace

void print_markdown(std::ostream& out, const Document& document) {
    MarkdownReport(document).print(out);
}

} // namespace pmubench
