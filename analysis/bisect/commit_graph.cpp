#include "analysis/bisect/commit_graph.h"

#include <algorithm>

namespace pmubench {

std::vector<bool> CommitGraph::history_of(std::size_t commit) const {
    std::vector<bool> held(parents.size());
    held[commit] = true;
    for (std::size_t i = commit + 1; i-- > 0;) {
        for (const std::size_t parent : parents[i]) {
            held[parent] = held[parent] || held[i];
        }
    }
    return held;
}

std::optional<std::size_t> CommitGraph::merge_base(std::size_t a, std::size_t b) const {
    const std::vector<bool> of_a = history_of(a), of_b = history_of(b);
    for (std::size_t i = std::min(a, b) + 1; i-- > 0;) {
        if (of_a[i] && of_b[i]) {
            return i;
        }
    }
    return std::nullopt;
}

std::vector<std::size_t> CommitGraph::line(std::size_t ancestor, std::size_t commit) const {
    std::vector<bool> descends(parents.size());
    const auto leads_there = [&](std::size_t parent) -> bool { return descends[parent]; };
    descends[ancestor] = true;
    for (std::size_t i = ancestor + 1; i <= commit; ++i) {
        descends[i] = std::ranges::any_of(parents[i], leads_there);
    }
    std::vector<std::size_t> commits{commit};
    while (commits.back() != ancestor) {
        commits.push_back(*std::ranges::find_if(parents[commits.back()], leads_there));
    }
    std::ranges::reverse(commits);
    return commits;
}

std::vector<std::size_t> CommitGraph::range(std::size_t from, std::size_t to) const {
    const std::vector<bool> before = history_of(from), after = history_of(to);
    std::vector<std::size_t> commits;
    for (std::size_t i = 0; i <= to; ++i) {
        if (after[i] && !before[i]) {
            commits.push_back(i);
        }
    }
    return commits;
}

} // namespace pmubench
