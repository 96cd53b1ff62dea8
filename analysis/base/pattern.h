#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace pmubench {

// A regular expression that matches in time linear in the text, whatever the user wrote.
class Pattern {
  public:
    explicit Pattern(const std::string& expression);

    std::size_t group_count() const;
    bool found_in(std::string_view text) const;
    // The first match at or after `from`, then its groups, as views into the text; empty when there is none.
    std::vector<std::string_view> match(std::string_view text, std::size_t from = 0) const;
    std::optional<std::string> without_first_match(std::string_view text) const;

  private:
    std::shared_ptr<const re2::RE2> compiled_;
};

} // namespace pmubench
