#include "collector/site/addresses.h"

#include "analysis/base/error.h"
#include "analysis/base/pattern.h"
#include "analysis/base/text.h"
#include "collector/profile/code_hash.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

namespace pmubench {
namespace {

bool is_letter_or_digit(char sign) {
    return (sign >= 'a' && sign <= 'z') || (sign >= 'A' && sign <= 'Z') || (sign >= '0' && sign <= '9');
}

} // namespace

std::string percent_encoded(std::string_view text) {
    std::string encoded;
    for (const char sign : text) {
        if (is_letter_or_digit(sign) || std::string_view("-._~").find(sign) != std::string_view::npos) {
            encoded += sign;
        } else {
            encoded += fmt::format("%{:02X}", static_cast<unsigned char>(sign));
        }
    }
    return encoded;
}

std::string PageNames::add(const SeriesKey& key) {
    constexpr std::size_t longest_stem = 60;
    std::string stem;
    for (const char sign : lower_case(key.title())) {
        if (stem.size() < longest_stem && (is_letter_or_digit(sign) || !(stem.empty() || stem.ends_with('-')))) {
            stem += is_letter_or_digit(sign) ? sign : '-';
        }
    }
    stem += stem.empty() || stem.ends_with('-') ? "" : "-";
    std::string identity = percent_encoded(key.benchmark);
    for (const auto& [name, value] : key.labels) {
        identity += fmt::format("&{}={}", percent_encoded(name), percent_encoded(value));
    }
    for (;; identity += '&') {
        std::string name = fmt::format("benchmarks/{}{}.html", stem, code_hash(identity));
        if (taken_.insert(name).second) {
            return name;
        }
    }
}

CommitLinks::CommitLinks(std::string pattern) : pattern_(std::move(pattern)) {
    // No commit's name can then choose the scheme or the host.
    const char* web_address = R"(^(?i:https?)://[^/\\{}\pC\pZ]+/[^\pC\pZ]*\{commit\}[^\pC\pZ]*$)";
    if (!pattern_.empty() && !Pattern(web_address).found_in(pattern_)) {
        throw Error(fmt::format("--commit-url: '{}' is not an http or https address with {{commit}} after its host, "
                                "such as 'https://example.org/repo/commit/{{commit}}'",
                                pattern_));
    }
}

std::string CommitLinks::address(const std::string& commit) const {
    return commit.empty() ? "" : boost::replace_all_copy(pattern_, "{commit}", percent_encoded(commit));
}

} // namespace pmubench
