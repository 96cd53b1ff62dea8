#include "analysis/verdict/steady_paths.h"

#include "analysis/stats/statistics.h"

#include <algorithm>
#include <cmath>

// The program is cut into pieces, and each piece's ratio is tried as the machine's. The best is one that many pieces
// share and that is near 1. Pieces that agree with it are steady.
namespace pmubench {
namespace {

constexpr double least_piece_share = 0.05;
constexpr double least_steady_share = 0.1;
constexpr double usual_drift_paired = 0.03, usual_drift_apart = 0.05;
constexpr double largest_drift = 1.25;   // unless the runs vary so much that more is likely
constexpr double unevenness = 0.01;      // a machine does not slow all code quite alike
constexpr double steady_deviation = 2.5; // in standard errors

struct ProgramPiece {
    std::array<double, 2> mean{};
    double share = 0;                          // of the baseline
    double variance = unevenness * unevenness; // of its change, once that of the whole run is taken out

    double change() const { return std::log(mean[1] / mean[0]); }
    double deviation_from(double drift) const { return std::abs(change() - drift) / std::sqrt(variance); }
};

class ProgramPieces {
  public:
    explicit ProgramPieces(const PathTree& tree) : tree_(tree), piece_of_(tree.paths.size(), CallNode::none) {
        cut();
        measure(0);
        measure(1);
    }

    SteadyPaths steady(bool paired) const {
        const double error = std::sqrt(variance_of_whole_);
        const double usual = std::hypot(error, paired ? usual_drift_paired : usual_drift_apart);
        std::optional<double> drift;
        double best = -HUGE_VAL;
        for (const ProgramPiece& piece : pieces_) {
            if (piece.share > 0 && std::abs(piece.change()) <= std::max(std::log(largest_drift), 3 * error)) {
                constexpr double cost_of_usual_drift = 0.1; // in shares of the program
                const double score =
                    support_of(piece.change()) - cost_of_usual_drift * std::pow(piece.change() / usual, 2);
                drift = score > best ? piece.change() : drift;
                best = std::max(best, score);
            }
        }
        // Each round takes the mean of those that agree, which undoes the pull towards 1.
        std::vector<bool> agrees(pieces_.size());
        for (int round = 0; round < 4 && drift; ++round) {
            std::array<double, 2> sum{};
            for (std::size_t piece = 0; piece < pieces_.size(); ++piece) {
                agrees[piece] = pieces_[piece].share > 0 && pieces_[piece].deviation_from(*drift) <= steady_deviation;
                sum[0] += agrees[piece] ? pieces_[piece].mean[0] : 0;
                sum[1] += agrees[piece] ? pieces_[piece].mean[1] : 0;
            }
            drift =
                sum[0] >= least_steady_share * tree_.total(0) ? std::optional(std::log(sum[1] / sum[0])) : std::nullopt;
        }
        // One piece that is nearly everything would vouch for itself.
        const auto is_nearly_all = [](const ProgramPiece& piece) { return piece.share > 1 - least_steady_share; };
        if (!drift || std::ranges::any_of(pieces_, is_nearly_all)) {
            return {};
        }
        SteadyPaths found{.drift = std::exp(*drift)};
        for (const std::uint32_t piece : piece_of_) {
            found.holds.push_back(agrees[piece]);
        }
        return found;
    }

  private:
    // From the leaves up, what has gathered enough becomes a piece.
    void cut() {
        std::vector<std::array<double, 2>> gathered;
        for (const PathTree::Path& path : tree_.paths) {
            gathered.push_back(path.mean);
        }
        for (std::size_t path = 1; path < gathered.size(); ++path) {
            gathered[tree_.calls[path].parent] = {};
        }
        for (std::size_t path = gathered.size(); path-- > 0;) {
            const auto [before, after] = gathered[path];
            if (path == 0 || before / tree_.total(0) + after / tree_.total(1) >= 2 * least_piece_share) {
                piece_of_[path] = static_cast<std::uint32_t>(pieces_.size());
                pieces_.push_back({gathered[path], after > 0 ? before / tree_.total(0) : 0});
            } else {
                gathered[tree_.calls[path].parent][0] += before;
                gathered[tree_.calls[path].parent][1] += after;
            }
        }
        for (std::size_t path = 1; path < gathered.size(); ++path) {
            piece_of_[path] = piece_of_[path] == CallNode::none ? piece_of_[tree_.calls[path].parent] : piece_of_[path];
        }
    }

    void measure(std::size_t side) {
        constexpr double weight_of_counts = 4; // in runs
        const auto runs = static_cast<double>(tree_.runs(side));
        std::vector<double> squares(pieces_.size()), totals;
        for (std::size_t run = 0; run < tree_.runs(side); ++run) {
            const std::vector<double> leaves = tree_.leaf_costs(side, run);
            std::vector<double> costs(pieces_.size());
            double& total = totals.emplace_back(0);
            for (std::size_t path = 0; path < leaves.size(); ++path) {
                costs[piece_of_[path]] += leaves[path];
                total += leaves[path] / tree_.total(side);
            }
            for (std::size_t piece = 0; piece < pieces_.size(); ++piece) {
                squares[piece] +=
                    pieces_[piece].share > 0 ? std::pow(costs[piece] / pieces_[piece].mean[side] - total, 2) : 0;
            }
        }
        for (std::size_t piece = 0; piece < pieces_.size(); ++piece) {
            if (pieces_[piece].share > 0) {
                const double of_counts = tree_.sample_weight(side) / pieces_[piece].mean[side];
                pieces_[piece].variance +=
                    (squares[piece] + weight_of_counts * of_counts) / (runs - 1 + weight_of_counts) / runs;
            }
        }
        variance_of_whole_ += std::pow(moments_of(totals).stddev.value_or(0), 2) / runs;
    }

    double support_of(double drift) const {
        double support = 0;
        for (const ProgramPiece& piece : pieces_) {
            support += piece.share > 0 ? piece.share * std::exp(-std::pow(piece.deviation_from(drift), 2) / 4) : 0;
        }
        return support;
    }

    const PathTree& tree_;
    std::vector<ProgramPiece> pieces_;
    std::vector<std::uint32_t> piece_of_;
    double variance_of_whole_ = 0;
};

} // namespace

SteadyPaths find_steady_paths(const PathTree& tree, bool paired) {
    return tree.total(0) > 0 && tree.total(1) > 0 ? ProgramPieces(tree).steady(paired) : SteadyPaths{};
}

} // namespace pmubench
