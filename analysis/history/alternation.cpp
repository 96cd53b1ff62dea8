#include "analysis/history/alternation.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace pmubench {
namespace {

// How often a night is worse than the bound although the night before was not.
std::size_t count_relapses(std::span<const double> values, double bound, int sign) {
    std::size_t count = 0;
    for (std::size_t i = 1; i < values.size(); ++i) {
        count += sign * values[i] > sign * bound && sign * values[i - 1] <= sign * bound ? 1 : 0;
    }
    return count;
}

// Machines in the cloud have nights that are a quarter slower now and then, whatever the code.
bool stands_apart(double gap, double noise) {
    constexpr double large_gap = 0.3;
    return gap > std::log1p(large_gap) ? gap > alarming_deviations * noise
                                       : noise > 0 && gap > 3 * alarming_deviations * noise;
}

} // namespace

std::optional<Alternation> find_alternation(std::span<const double> values, int worse_sign) {
    constexpr std::size_t fewest_calm_nights = 5;
    constexpr std::size_t fewest_relapses = 3;
    if (worse_sign == 0 || std::ranges::any_of(values, [](double value) { return value <= 0; })) {
        return std::nullopt;
    }
    std::vector<double> ranked(values.begin(), values.end());
    std::ranges::sort(ranked, {}, [&](double value) { return worse_sign * value; });
    for (std::size_t count = std::max(fewest_calm_nights, values.size() / 3); count < ranked.size(); ++count) {
        const double bound = ranked[count - 1];
        const double gap = std::abs(log_change(bound, ranked[count]));
        if (gap <= std::log1p(smallest_young_change)) {
            continue;
        }
        const auto is_calm = [&](double value) { return worse_sign * value <= worse_sign * bound; };
        std::vector<double> calm;
        std::ranges::copy_if(values, std::back_inserter(calm), is_calm);
        const NightLevel level = level_of_nights(calm);
        // A good night is in doubt only straight after a bad one, and where those have been frequent.
        const bool good = is_calm(values.back());
        const double latest = values[values.size() - (good ? 2 : 1)];
        const auto counted = good ? values.last(std::min(values.size(), centre_nights + 1)) : values;
        if (stands_apart(gap, level.noise) && !is_calm(latest) &&
            count_relapses(counted, bound, worse_sign) >= fewest_relapses) {
            return Alternation{level, latest};
        }
    }
    return std::nullopt;
}

} // namespace pmubench
