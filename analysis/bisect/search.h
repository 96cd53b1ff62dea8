#pragma once

#include "analysis/bisect/commit_graph.h"

#include <cstdint>
#include <functional>

// Finds the commits that made one figure worse. Sizes are logarithms of ratios, and positive for the worse.
namespace pmubench {

struct SearchQuestion {
    std::size_t baseline = 0, candidate = 0;
    // With a threshold, only on which side of it the change lies. Without, whether there is a regression at all.
    std::optional<double> threshold;
    std::size_t suspects = 0; // the commits that are still in question
};

struct SearchAnswer {
    enum class Kind : std::uint8_t { worse, no_worse, unclear, baseline_unusable, candidate_unusable };
    Kind kind = Kind::unclear;
    double size = 0;
    double threshold = 0;  // the smallest change that counts as a regression
    std::size_t id = 0;    // the measurer's own
    bool is_exact = false; // so that asking again tells nothing new

    bool is_worse() const { return kind == Kind::worse; }
    bool is_measured() const { return kind != Kind::baseline_unusable && kind != Kind::candidate_unusable; }
};

struct SearchFinding {
    enum class Kind : std::uint8_t {
        step,        // a culprit
        creep,       // worse, but by no one commit
        unconfirmed, // the search ended here, but noise hides whether it is right
    };
    Kind kind = Kind::step;
    std::size_t before = 0, after = 0;
    std::vector<std::size_t> candidates; // oldest first
    SearchAnswer answer;                 // of `after` against `before`
};

struct SearchResult {
    std::vector<SearchFinding> findings; // oldest first
    bool finished = true;
};

// Each call is a new measurement; no answer stops the search. The same answers lead to the same questions, so a
// search is resumed by giving them again.
using SearchMeasurer = std::function<std::optional<SearchAnswer>(const SearchQuestion&)>;

// `good` is an ancestor of `bad`.
SearchResult search_commits(const CommitGraph& graph, std::size_t good, std::size_t bad, const SearchMeasurer& measure);

} // namespace pmubench
