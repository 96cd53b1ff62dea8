#include "analysis/verdict/signed_rank.h"

#include "analysis/stats/statistics.h"

#include <algorithm>
#include <cmath>

namespace pmubench {
namespace {

// Beyond this the normal approximation is off by under 1% of the interval's width, and on the wide side.
constexpr std::size_t most_pairs_for_exact_ranks = 150;

std::size_t exact_signed_rank_tail(std::size_t n, double alpha) {
    std::vector<double> ways(n * (n + 1) / 4 + 1);
    ways[0] = 1;
    for (std::size_t rank = 1; rank <= n; ++rank) {
        for (std::size_t sum = ways.size() - 1; sum >= rank; --sum) {
            ways[sum] += ways[sum - rank];
        }
    }
    double allowed = std::ldexp(alpha, static_cast<int>(n));
    std::size_t tail = 0;
    while (tail < ways.size() && ways[tail] <= allowed) {
        allowed -= ways[tail++];
    }
    return tail;
}

} // namespace

std::size_t signed_rank_tail(std::size_t n, double alpha) {
    if (n > most_pairs_for_exact_ranks) {
        const auto size = static_cast<double>(n);
        const double stddev = std::sqrt(size * (size + 1) * (2 * size + 1) / 24);
        return static_cast<std::size_t>(std::max(0.0, size * (size + 1) / 4 + normal_quantile(alpha) * stddev + 0.5));
    }
    thread_local std::map<std::pair<std::size_t, double>, std::size_t> known;
    const auto [entry, is_new] = known.try_emplace({n, alpha});
    if (is_new) {
        entry->second = exact_signed_rank_tail(n, alpha);
    }
    return entry->second;
}

SignedRanks::SignedRanks(std::vector<double> differences)
    : sorted_(std::move(differences)), averages_(sorted_.size() * (sorted_.size() + 1) / 2) {
    std::ranges::sort(sorted_);
    const double upper = walsh_average(averages_ / 2);
    centre_ = averages_ % 2 == 1 ? upper : (walsh_average(averages_ / 2 - 1) + upper) / 2;
}

std::optional<Estimate> SignedRanks::estimate(double alpha) const {
    const std::size_t tail = signed_rank_tail(sorted_.size(), alpha);
    if (tail == 0) {
        return std::nullopt;
    }
    return Estimate{centre_, walsh_average(tail - 1), walsh_average(averages_ - tail), 1 - 2 * alpha};
}

// The averages of all pairs are quadratic in number, so they are counted in a bisection and never listed.
double SignedRanks::walsh_average(std::size_t rank) const {
    const double* values = sorted_.data();
    const std::size_t size = sorted_.size();
    double low = 2 * sorted_.front();
    double high = 2 * sorted_.back();
    while (low < high) {
        const double middle = std::min(low + (high - low) / 2, std::nextafter(high, low));
        double largest_below = low;
        double smallest_above = high;
        std::size_t below = 0;
        for (std::size_t first = 0, end = size; first < end;) {
            const double sum = values[first] + values[end - 1];
            if (sum > middle) {
                smallest_above = std::min(smallest_above, sum);
                --end;
            } else {
                largest_below = std::max(largest_below, sum);
                below += end - first++;
            }
        }
        if (below > rank) {
            high = largest_below;
        } else {
            low = smallest_above;
        }
    }
    return low / 2;
}

} // namespace pmubench
