#include "collector/system/shell_words.h"

#include "analysis/base/error.h"
#include "analysis/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace pmubench {
namespace {

bool separates_words(char c) {
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

bool needs_no_quotes(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           std::string_view("_-+=%@:,./").find(c) != std::string_view::npos;
}

// Appends what stands between the quote at `at` and its partner, and returns the partner's place.
std::size_t read_quoted_part(std::string_view text, std::size_t at, std::string& word) {
    const char quote = text[at];
    for (++at; at < text.size(); ++at) {
        if (text[at] == quote) {
            return at;
        }
        const bool escapes = quote == '"' && text[at] == '\\' && at + 1 < text.size() &&
                             std::string_view("\"\\$`\n").find(text[at + 1]) != std::string_view::npos;
        if (escapes && text[++at] == '\n') {
            continue;
        }
        word += text[at];
    }
    throw Error(fmt::format("a {} quote is never closed in: {}", quote == '"' ? "double" : "single", printable(text)));
}

} // namespace

std::vector<std::string> split_words(std::string_view text) {
    std::vector<std::string> words;
    bool in_word = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (text.substr(at, 2) == "\\\n") {
            ++at;
            continue;
        }
        if (separates_words(c)) {
            in_word = false;
            continue;
        }
        if (!in_word) {
            words.emplace_back();
            in_word = true;
        }
        if (c == '\'' || c == '"') {
            at = read_quoted_part(text, at, words.back());
        } else {
            words.back() += c == '\\' && at + 1 < text.size() ? text[++at] : c;
        }
    }
    return words;
}

std::vector<std::string> shell_operators_in(std::string_view text) {
    const std::vector<std::string> words = split_words(text);
    std::vector<std::string> found;
    for (const std::string word : {"|", ">", ">>", "<", "&&", "||", ";", ">/dev/null", "2>&1"}) {
        if (std::ranges::count(words, word) != 0 && text.find(' ' + word) != std::string_view::npos) {
            found.push_back(word);
        }
    }
    return found;
}

std::string quote_word(std::string_view word) {
    if (!word.empty() && std::all_of(word.begin(), word.end(), needs_no_quotes)) {
        return std::string(word);
    }
    std::string quoted = "'";
    for (const char c : word) {
        if (c == '\'') {
            quoted += "'\\''";
        } else {
            quoted += c;
        }
    }
    return quoted + '\'';
}

std::string quote_words(const std::vector<std::string>& words) {
    std::string line;
    for (const std::string& word : words) {
        const std::string quoted = quote_word(word);
        if (!line.empty()) {
            line += ' ' + quoted;
        } else if (quoted == word && word.find('=') != std::string::npos) {
            line = '\'' + word + '\''; // in first place it would be an assignment
        } else {
            line = quoted;
        }
    }
    return line;
}

std::string with_percent_doubled(std::string_view path) {
    std::string pattern;
    for (const char c : path) {
        pattern.append(c == '%' ? 2 : 1, c);
    }
    return pattern;
}

std::vector<std::string> shell_command(const std::string& script) {
    return {"/bin/sh", "-c", script};
}

} // namespace pmubench
