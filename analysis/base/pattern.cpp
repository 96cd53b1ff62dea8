#include "analysis/base/pattern.h"

#include "analysis/base/error.h"

#include <fmt/core.h>
#include <re2/re2.h>

namespace pmubench {

Pattern::Pattern(const std::string& expression) {
    // Matching costs up to the text's length times the size of the compiled pattern.
    constexpr int largest_program = 20'000;
    RE2::Options options;
    options.set_log_errors(false);
    compiled_ = std::make_shared<const RE2>(expression, options);
    if (!compiled_->ok()) {
        throw Error(fmt::format("bad regular expression '{:.200}': {:.200}", expression, compiled_->error()));
    }
    if (compiled_->ProgramSize() > largest_program) {
        throw Error(fmt::format("the regular expression '{:.200}' is too large: it compiles to more than {} steps",
                                expression, largest_program));
    }
}

std::size_t Pattern::group_count() const {
    return static_cast<std::size_t>(compiled_->NumberOfCapturingGroups());
}

bool Pattern::found_in(std::string_view text) const {
    return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

std::vector<std::string_view> Pattern::match(std::string_view text, std::size_t from) const {
    std::vector<re2::StringPiece> pieces(group_count() + 1);
    std::vector<std::string_view> views;
    if (from <= text.size() && compiled_->Match({text.data(), text.size()}, from, text.size(), RE2::UNANCHORED,
                                                pieces.data(), static_cast<int>(pieces.size()))) {
        for (const re2::StringPiece& piece : pieces) {
            views.emplace_back(piece.data(), piece.size());
        }
    }
    return views;
}

std::optional<std::string> Pattern::without_first_match(std::string_view text) const {
    std::string rest(text);
    return RE2::Replace(&rest, *compiled_, "") ? std::optional(rest) : std::nullopt;
}

} // namespace pmubench
