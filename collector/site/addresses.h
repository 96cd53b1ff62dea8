#pragma once

#include "analysis/model/series_key.h"

#include <set>

namespace pmubench {

inline constexpr const char* front_page_name = "index.html";
inline constexpr const char* grid_page_name = "benchmarks.html";

// Any bytes as one part of an address.
std::string percent_encoded(std::string_view text);

// Paths for the pages of benchmarks. They stay the same from night to night, need no escaping, and differ even
// where a file system ignores case.
class PageNames {
  public:
    std::string add(const SeriesKey& key);

  private:
    std::set<std::string> taken_;
};

// --commit-url
class CommitLinks {
  public:
    explicit CommitLinks(std::string pattern); // throws unless it is empty, or a web address with {commit} in it

    const std::string& pattern() const { return pattern_; }
    std::string address(const std::string& commit) const; // empty without a pattern or a commit

  private:
    std::string pattern_;
};

} // namespace pmubench
