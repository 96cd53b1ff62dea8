#include "analysis/report/document/short_names.h"

#include "analysis/base/text.h"
#include "analysis/report/document/width.h"

#include <algorithm>
#include <cctype>
#include <set>

namespace pmubench {
namespace {

// Each word and each '*' or '&', with the number of times that it came before.
std::vector<std::pair<std::string_view, std::size_t>> numbered_words(std::string_view name) {
    const auto in_word = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '_' || letter >= 0x80;
    };
    std::vector<std::pair<std::string_view, std::size_t>> words;
    std::map<std::string_view, std::size_t> counts;
    while (!name.empty()) {
        const std::string_view word(name.begin(), std::max(name.begin() + 1, std::ranges::find_if_not(name, in_word)));
        if (in_word(word.front()) || word == "*" || word == "&") {
            words.emplace_back(word, counts[word]++);
        }
        name.remove_prefix(word.size());
    }
    return words;
}

// For each name, its words that not all of the names have.
std::map<std::string, std::string> telling_words(const std::set<std::string>& names) {
    std::map<std::pair<std::string_view, std::size_t>, std::size_t> holders;
    for (const std::string& name : names) {
        for (const auto& word : numbered_words(name)) {
            ++holders[word];
        }
    }
    std::map<std::string, std::string> telling;
    for (const std::string& name : names) {
        std::vector<std::string> words;
        for (const auto& word : numbered_words(name)) {
            if (holders[word] < names.size() && words.size() < 8 && std::ranges::count(words, word.first) == 0) {
                words.emplace_back(word.first);
            }
        }
        telling[name] = join(words, " ");
    }
    return telling;
}

std::vector<std::string> long_cells(const Table& table, const Table::Content& content, std::size_t width) {
    std::vector<std::string> names;
    const bool any = std::ranges::any_of(content.widths, [&](std::size_t widest) { return widest > width; });
    for (std::size_t index = 0; any && index < table.size; ++index) {
        for (Cell& cell : table.row(index).cells) {
            if (cell.text.size() > width) {
                names.push_back(std::move(cell.text));
            }
        }
    }
    return names;
}

} // namespace

ShortNames::ShortNames(const std::vector<std::string>& names, std::size_t width) : width_(width) {
    std::map<std::string, std::set<std::string>> alike;
    for (const std::string& name : names) {
        alike[(*this)(name)].insert(printable(name));
    }
    std::map<std::string, std::size_t> uses;
    for (const auto& group : alike) {
        if (group.second.size() == 1) {
            continue;
        }
        for (const auto& [name, words] : telling_words(group.second)) {
            std::string ending = words.empty() ? "" : " [" + elide(words, width / 3) + "]";
            const auto shortened = [&, &whole = name] {
                return elide(whole, width - std::min(width, width_of(ending))) + ending;
            };
            if (const std::size_t count = ++uses[shortened()]; count > 1) {
                ending += " [" + std::to_string(count) + "]";
            }
            told_apart_[name] = shortened();
        }
    }
}

ShortNames::ShortNames(const Table& table, const Table::Content& content, std::size_t width)
    : ShortNames(long_cells(table, content, width), width) {}

std::string ShortNames::operator()(std::string_view name) const {
    const std::string whole = printable(name);
    const auto found = told_apart_.find(whole);
    return found != told_apart_.end() ? found->second : elide(whole, width_);
}

} // namespace pmubench
