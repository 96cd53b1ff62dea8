#pragma once

#include "analysis/bisect/commit_graph.h"
#include "collector/engine/checkout/git.h"

namespace pmubench {

// The history of BAD, as far back as any branch that GOOD lacks began.
struct CommitRange {
    struct Commit {
        std::string hash, author, subject;
    };

    // Both are whole hashes. Throws unless BAD has commits that GOOD lacks, and they share an ancestor.
    CommitRange(const Git& git, const std::string& good, const std::string& bad);

    std::filesystem::path top;
    CommitGraph graph;
    std::vector<Commit> commits; // by their numbers in the graph; BAD is the last
    std::size_t start = 0;       // GOOD, or its merge base with BAD
};

} // namespace pmubench
