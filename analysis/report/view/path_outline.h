#pragma once

#include <optional>
#include <string>
#include <vector>

namespace pmubench {

struct OutlinedPath {
    std::vector<std::string> frames;
    std::size_t focus = 0; // a frame that is to start a line
};

struct OutlineLine {
    std::string text;                // indented, with the calls that do not branch on one line
    std::optional<std::size_t> path; // the one that ends here
};

// Paths as the lines of a tree, the earlier ones first. The start-up code outside `main` is left out.
std::vector<OutlineLine> outline_of(const std::vector<OutlinedPath>& paths);

} // namespace pmubench
