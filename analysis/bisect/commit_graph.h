#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace pmubench {

// Commits are numbered from 0, each after its parents.
struct CommitGraph {
    std::vector<std::vector<std::size_t>> parents; // of each, the first parent first

    // By commit, whether it is this one or an ancestor of it.
    std::vector<bool> history_of(std::size_t commit) const;
    std::optional<std::size_t> merge_base(std::size_t a, std::size_t b) const;
    // From an ancestor up to a commit, both included, by first parents wherever they lead there.
    std::vector<std::size_t> line(std::size_t ancestor, std::size_t commit) const;
    // As git's `from..to`, oldest first.
    std::vector<std::size_t> range(std::size_t from, std::size_t to) const;
};

} // namespace pmubench
