#pragma once

#include "analysis/verdict/path_changes.h"

namespace pmubench {

struct DivergenceRule {
    double alpha = 0;            // in each tail of one path's interval, with all the others allowed for
    double threshold = 0;        // the smallest change of a path, as a fraction of it
    double least_difference = 0; // in the metric's unit
    bool joins = true;           // calls that all changed alike are named by their caller
};

// A path that accounts for a change, and that path's interval.
struct Divergence {
    std::uint32_t path = 0;
    std::uint32_t focus = 0; // the node to look at: the path's own, or that of a caller
    double margin = 0;
};

// Finds the points of a tree at which the two sides part. It refers to its arguments.
class DivergenceSearch {
  public:
    DivergenceSearch(const AlignedStacks& aligned, const PathTree& tree, const std::vector<PathChange>& changes,
                     const DivergenceRule& rule);

    bool stands_out(std::size_t path) const { return is_change(path, rule_.alpha); }
    std::vector<Divergence> find() const;

  private:
    // All under `top` changed alike, and `tip` is the deepest path that still has most of that change.
    struct Lead {
        std::uint32_t top = 0, tip = 0;
    };
    using Leads = std::vector<Lead>;

    bool is_change(std::size_t path, double alpha) const;
    double change(std::size_t path) const { return changes_[path].difference; }
    double change_of(const Leads& leads) const;
    std::uint32_t carrier_of(std::uint32_t path) const;
    bool changed_alike(std::uint32_t path, const Leads& leads) const;
    bool only_moved(std::uint32_t path, const Leads& leads) const;
    bool is_shared(std::uint32_t path) const;
    Divergence divergence_of(const Lead& lead) const;

    const AlignedStacks& aligned_;
    const PathTree& tree_;
    const std::vector<PathChange>& changes_;
    DivergenceRule rule_;
    std::vector<std::vector<std::uint32_t>> callees_;
    std::vector<double> under_name_; // both sides' cost, wherever a function is called
};

} // namespace pmubench
