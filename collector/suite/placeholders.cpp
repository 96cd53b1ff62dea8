#include "collector/suite/placeholders.h"

#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "collector/system/shell_words.h"

#include <fmt/core.h>

#include <utility>

namespace pmubench {
namespace {

// The length of the name that the text starts with; 0 when it starts with none.
std::size_t leading_name_length(std::string_view text) {
    const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
    if (text.empty() || !is_letter(text.front())) {
        return 0;
    }
    std::size_t length = 1;
    while (length < text.size() &&
           (is_letter(text[length]) || text[length] == '-' || (text[length] >= '0' && text[length] <= '9'))) {
        ++length;
    }
    return length;
}

struct TemplatePiece {
    std::string_view text;
    bool is_placeholder = false;
};

std::vector<TemplatePiece> template_pieces(std::string_view text) {
    std::vector<TemplatePiece> pieces;
    std::size_t done = 0;
    for (std::size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{', open + 1)) {
        const std::size_t length = leading_name_length(text.substr(open + 1));
        const std::size_t end = open + length + 2;
        if (length == 0 || end > text.size() || text[end - 1] != '}' || (open > 0 && text[open - 1] == '$')) {
            continue;
        }
        if (open > done && text[open - 1] == '{' && text.substr(end).starts_with('}')) {
            pieces.push_back({text.substr(done, open - 1 - done)});
            pieces.push_back({text.substr(open, length + 2)});
            done = end + 1;
        } else {
            pieces.push_back({text.substr(done, open - done)});
            pieces.push_back({text.substr(open + 1, length), true});
            done = end;
        }
    }
    pieces.push_back({text.substr(done)});
    return pieces;
}

const std::string& placeholder_value(std::string_view name, const Labels& values) {
    const auto found = values.find(name);
    if (found == values.end()) {
        std::vector<std::string> known;
        for (const auto& entry : values) {
            known.push_back(entry.first);
        }
        throw Error(fmt::format("no parameter or variable fills {{{0}}} (write {{{{{0}}}}} for the text itself){1}",
                                name, suggestion(name, known)));
    }
    return found->second;
}

void check_filled_size(std::size_t size) {
    constexpr std::size_t limit = std::size_t{16} << 20;
    if (size > limit) {
        throw Error(fmt::format("with its placeholders filled, a text passes the limit of {} MiB", limit >> 20));
    }
}

// Follows a shell command far enough to know which quotes are open.
class OpenQuotes {
  public:
    void read(std::string_view text) {
        for (const char c : text) {
            read(c);
        }
    }
    char innermost() const { return open_.empty() ? '(' : open_.back(); }

  private:
    void read(char c) {
        const char inside = innermost();
        const char before = std::exchange(previous_, c);
        if (inside == '\'' || inside == '#') {
            if (c == (inside == '#' ? '\n' : '\'')) {
                open_.pop_back();
            }
        } else if (before == '\\') {
            previous_ = 'x';
        } else if (!open_.empty() && c == (inside == '(' ? ')' : inside)) {
            open_.pop_back();
        } else if (opens(c, before, inside == '"')) {
            open_.push_back(c);
        }
    }
    static bool opens(char c, char before, bool in_double_quotes) {
        if (in_double_quotes) {
            return c == '`' || (c == '(' && before == '$');
        }
        return c == '`' || c == '(' || c == '"' || c == '\'' || (c == '#' && (before == ' ' || before == '\n'));
    }

    std::string open_;
    char previous_ = '\n';
};

} // namespace

void check_placeholder_name(const std::string& name) {
    if (name.empty() || leading_name_length(name) != name.size()) {
        throw Error(fmt::format("'{}' is no name: use a letter, then letters, digits, '_' or '-'", name));
    }
}

std::vector<std::string> placeholder_names(std::string_view text) {
    std::vector<std::string> names;
    for (const TemplatePiece& piece : template_pieces(text)) {
        if (piece.is_placeholder) {
            names.emplace_back(piece.text);
        }
    }
    return names;
}

std::string fill_placeholders(std::string_view text, const Labels& values) {
    std::string filled;
    for (const TemplatePiece& piece : template_pieces(text)) {
        filled += piece.is_placeholder ? placeholder_value(piece.text, values) : piece.text;
        check_filled_size(filled.size());
    }
    return filled;
}

// A value that needs quoting goes through a shell variable. Should the quotes around it be misjudged, as in a
// here-document, it is then still not run.
std::string fill_shell_placeholders(std::string_view script, const Labels& values) {
    std::string assignments;
    std::string filled;
    OpenQuotes quotes;
    std::size_t variables = 0;
    for (const TemplatePiece& piece : template_pieces(script)) {
        quotes.read(piece.text);
        if (!piece.is_placeholder) {
            filled += piece.text;
            continue;
        }
        const std::string& value = placeholder_value(piece.text, values);
        check_filled_size(assignments.size() + filled.size() + value.size());
        const std::string quoted = quote_word(value);
        if (quoted == value) {
            filled += value;
            continue;
        }
        assignments += fmt::format("pmubench_{}={}; ", ++variables, quoted);
        const std::string use = fmt::format("${{pmubench_{}}}", variables);
        switch (quotes.innermost()) {
        case '"': filled += use; break;
        case '\'': filled += "'\"" + use + "\"'"; break;
        default: filled += '"' + use + '"';
        }
    }
    return assignments + filled;
}

} // namespace pmubench
