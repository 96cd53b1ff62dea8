#include "analysis/verdict/path_changes.h"

#include "analysis/model/inclusive.h"

#include <algorithm>
#include <cmath>

// In each run a path is set against the steady paths of the same run, so that a slow run adds no noise. The variance
// comes from the spread of the runs and from the sample counts, taken as Poisson. The counts weigh as a few runs do:
// alone they would overstate the noise, as a timer spreads its samples evenly, and a few runs alone can hide it.
namespace pmubench {
namespace {

constexpr double runs_that_counts_weigh = 4;
constexpr double path_drift_of_one_profile = 0.05;
constexpr double uneven_drift_apart = 0.02;

class PathSide {
  public:
    PathSide(const PathTree& tree, const SteadyPaths& steady, std::size_t side)
        : tree_(tree), steady_(steady), side_(side), squares_(tree.paths.size()) {
        std::vector<double> leaves;
        for (std::size_t path = 0; path < tree.paths.size(); ++path) {
            leaves.push_back(!steady.empty() && steady.holds[path] ? mean(path) : 0);
        }
        for (std::size_t path = 1; path < leaves.size(); ++path) {
            leaves[tree.calls[path].parent] = 0;
        }
        steady_part_ = with_callees(tree.calls, std::move(leaves));
    }

    double runs() const { return static_cast<double>(tree_.runs(side_)); }
    double mean(std::size_t path) const { return tree_.paths[path].mean[side_]; }
    double sample_weight() const { return tree_.sample_weight(side_); }
    double squares(std::size_t path) const { return squares_[path]; }

    // How far each path is, in this run, from what the speed of the run predicts.
    std::vector<double> add_run(std::size_t run) {
        std::vector<double> costs = tree_.leaf_costs(side_, run);
        double speed = steady_.empty() ? 1 : 0;
        for (std::size_t path = 0; path < steady_.holds.size(); ++path) {
            speed += steady_.holds[path] ? costs[path] / steady_part_[0] : 0;
        }
        costs = with_callees(tree_.calls, std::move(costs));
        for (std::size_t path = 0; path < costs.size(); ++path) {
            costs[path] -= speed * mean(path);
            squares_[path] += costs[path] * costs[path];
        }
        return costs;
    }

    // Of one run's deviation. A path that was never sampled here may still have a sample's worth.
    double variance_of_counts(std::size_t path) const {
        const double weight = tree_.sample_weight(side_);
        const double inside = steady_part_[path];
        const double lever = steady_.empty() ? 0 : mean(path) / steady_part_[0];
        const double counted =
            mean(path) - inside + std::pow(1 - lever, 2) * inside + lever * lever * (steady_part_[0] - inside);
        return weight * std::max(counted, weight / runs());
    }

    // With under a sample in a run, the counts are all there is to go by.
    double least_variance(std::size_t path) const {
        return std::min(variance_of_counts(path), std::pow(tree_.sample_weight(side_), 2));
    }

    // Of the mean, for what changes between two measurements and shows in neither's runs.
    double variance_of_drift(std::size_t path) const {
        if (runs() < 2) {
            return std::pow((steady_.empty() ? path_drift_of_one_profile : uneven_drift_apart) * mean(path), 2);
        }
        const double spread = squares_[path] / (runs() - 1) - variance_of_counts(path);
        return steady_.empty() ? std::max(spread, std::pow(least_drift * mean(path), 2))
                               : std::max(spread / 4, std::pow(uneven_drift_apart * mean(path), 2));
    }

  private:
    const PathTree& tree_;
    const SteadyPaths& steady_;
    std::size_t side_;
    std::vector<double> squares_, steady_part_;
};

// Of a mean over runs whose deviations have this sum of squares.
Uncertainty uncertainty_of_path(double squares, double runs, double of_counts, double least) {
    if (runs < 2) {
        return {of_counts};
    }
    const double weight = of_counts > 0 ? runs_that_counts_weigh : 0;
    const double freedom = runs - 1 + weight;
    return {std::max((squares + weight * of_counts) / freedom, least) / runs, freedom};
}

// A slow run makes a path dearer, but not appear, so here only the counts can err. One burst of samples shows nothing.
std::optional<double> variance_of_presence(const PathSide& before, const PathSide& after, std::size_t path) {
    const PathSide& side = before.mean(path) > 0 ? before : after;
    const double mean = side.mean(path);
    if (std::min(before.mean(path), after.mean(path)) > 0 || side.sample_weight() == 0 || side.runs() < 3 ||
        2 * side.squares(path) > side.runs() * mean * mean) {
        return std::nullopt;
    }
    const double of_both = mean * side.runs() / (before.runs() + after.runs());
    return of_both * (before.sample_weight() / before.runs() + after.sample_weight() / after.runs());
}

} // namespace

double PathChange::least_real_change(double alpha) const {
    return variance_of_presence ? Uncertainty{*variance_of_presence}.margin(alpha) : uncertainty.margin(alpha);
}

std::vector<PathChange> estimate_path_changes(const PathTree& tree, const SteadyPaths& steady, PathNoise noise) {
    const bool paired = noise.paired && tree.runs(0) == tree.runs(1) && tree.runs(0) > 1;
    PathSide before(tree, steady, 0);
    PathSide after(tree, steady, 1);
    const double scale = steady.drift * steady.drift;
    std::vector<double> squares_of_pairs(tree.paths.size());
    for (std::size_t run = 0; run < std::max(tree.runs(0), tree.runs(1)); ++run) {
        const std::vector<double> old = run < tree.runs(0) ? before.add_run(run) : std::vector<double>{};
        const std::vector<double> now = run < tree.runs(1) ? after.add_run(run) : std::vector<double>{};
        for (std::size_t path = 0; paired && path < tree.paths.size(); ++path) {
            squares_of_pairs[path] += std::pow(now[path] - steady.drift * old[path], 2);
        }
    }
    std::vector<PathChange> changes;
    for (std::size_t path = 0; path < tree.paths.size(); ++path) {
        const auto of_side = [&](const PathSide& side, double factor) {
            Uncertainty own = uncertainty_of_path(side.squares(path), side.runs(), side.variance_of_counts(path),
                                                  side.least_variance(path));
            own.variance = factor * (own.variance + (noise.drifts ? side.variance_of_drift(path) : 0));
            return own;
        };
        changes.push_back(
            {after.mean(path) - steady.drift * before.mean(path),
             paired ? uncertainty_of_path(squares_of_pairs[path], after.runs(),
                                          after.variance_of_counts(path) + scale * before.variance_of_counts(path),
                                          after.least_variance(path) + scale * before.least_variance(path))
                    : welch_sum(of_side(before, scale), of_side(after, 1)),
             variance_of_presence(before, after, path)});
    }
    return changes;
}

} // namespace pmubench
