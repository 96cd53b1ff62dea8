#include "analysis/history/change_points.h"

#include "analysis/history/night_level.h"
#include "analysis/stats/statistics.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace pmubench {
namespace {

// A segment's best level is its median, so one of the values. Those closer together than a small part of the noise
// serve equally well, and dropping them leaves a number of levels that does not grow with the nights.
std::vector<double> candidate_levels(std::span<const double> values, double noise) {
    constexpr std::size_t most_levels = 256;
    std::vector<double> levels(values.begin(), values.end());
    std::sort(levels.begin(), levels.end());
    double spacing = noise / 8;
    do {
        std::size_t kept = 1;
        for (std::size_t i = 1; i < levels.size(); ++i) {
            if (levels[i] - levels[kept - 1] >= spacing) {
                levels[kept++] = levels[i];
            }
        }
        levels.resize(kept);
        spacing *= 2;
    } while (levels.size() > most_levels);
    return levels;
}

// The cheapest way to end in a segment at one level.
struct LevelPath {
    double level = 0;
    double deviation = 0;                                    // of all values so far
    double deviation_before = 0;                             // of those before the latest start allowed
    double offset = std::numeric_limits<double>::infinity(); // the path's cost, less `deviation`
    std::size_t start = 0;
};

double segment_median(std::span<const double> values, std::size_t begin, std::size_t end) {
    const auto segment = values.subspan(begin, end - begin);
    return median_of({segment.begin(), segment.end()});
}

double deviation_from_median(std::span<const double> values) {
    const double median = segment_median(values, 0, values.size());
    return std::accumulate(values.begin(), values.end(), 0.0,
                           [&](double sum, double value) { return sum + std::abs(value - median); });
}

// A level that lasted under `shortest_segment` nights was padded with its neighbours' nights. This gives them back.
void sharpen_starts(std::span<const double> values, std::vector<std::size_t>& starts) {
    for (std::size_t i = 0; i < starts.size(); ++i) {
        const std::size_t begin = i == 0 ? 0 : starts[i - 1];
        const std::size_t end = i + 1 == starts.size() ? values.size() : starts[i + 1];
        const double before = segment_median(values, begin, starts[i]);
        const double after = segment_median(values, starts[i], end);
        const auto fits = [&](std::size_t night, double level, double other) {
            return 2 * std::abs(values[night] - level) < std::abs(values[night] - other);
        };
        while (starts[i] + 1 < end && fits(starts[i], before, after)) {
            ++starts[i];
        }
        while (starts[i] > begin + 1 && fits(starts[i] - 1, after, before)) {
            --starts[i];
        }
    }
}

// Where the last segment, which starts at `begin`, has a step too recent for the partition. It is judged as `check`
// judges it; with `strict`, each night must be far out.
std::optional<std::size_t> find_closing_step(std::span<const double> values, std::size_t begin, bool strict,
                                             const Limits& limits) {
    constexpr std::size_t fewest_for_noise = 3;
    const std::size_t n = values.size();
    const std::size_t from = std::max(begin, n - std::min(n, 2 * centre_nights));
    std::optional<std::size_t> best;
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t start = std::max({begin + 1, fewest_for_noise, n - std::min(n, centre_nights)}); start < n;
         ++start) {
        NightLevel level = level_of_nights(values.first(start));
        level.centre = segment_median(values, std::max(begin, start - std::min(start, centre_nights)), start);
        const bool young = start + 1 < centre_nights;
        const double deviations = strict || young || start + 1 == n ? alarming_deviations : confirming_deviations;
        const double threshold = std::max(limits.threshold, young ? smallest_young_change : 0);
        const double change = level.departure(segment_median(values, start, n));
        const bool all_beyond = std::ranges::all_of(values.subspan(start), [&](double value) {
            const double own = level.departure(value, deviations);
            return own * change > 0 && is_beyond(own, threshold);
        });
        if (!all_beyond) {
            continue;
        }
        const double cost =
            deviation_from_median(values.subspan(from, start - from)) + deviation_from_median(values.subspan(start));
        if (cost < least) {
            least = cost;
            best = start;
        }
    }
    return best;
}

// Adds the steps near the end, and turns the starts round for the values in reverse.
void add_closing_steps(std::span<const double> values, std::vector<std::size_t>& starts, bool strict,
                       const Limits& limits) {
    while (const auto start = find_closing_step(values, starts.empty() ? 0 : starts.back(), strict, limits)) {
        starts.push_back(*start);
    }
    std::ranges::reverse(starts);
    for (std::size_t& start : starts) {
        start = values.size() - start;
    }
}

// Joins the segments around the smallest step, again and again, until every step that is left matters.
std::vector<LevelStep> merge_small_steps(std::span<const double> values, const std::vector<std::size_t>& starts,
                                         const Limits& limits) {
    std::vector<LevelStep> steps(starts.size());
    const auto measure_segment = [&](std::size_t segment) {
        const bool first = segment == 0;
        const bool last = segment == steps.size();
        const double median =
            segment_median(values, first ? 0 : steps[segment - 1].first, last ? values.size() : steps[segment].first);
        if (!first) {
            steps[segment - 1].after = median;
        }
        if (!last) {
            steps[segment].before = median;
        }
    };
    const auto size_of = [&](const LevelStep& step) {
        return is_below_minimum(step.after - step.before, limits.min_change)
                   ? 0
                   : std::abs(log_change(step.before, step.after));
    };
    for (std::size_t i = 0; i < starts.size(); ++i) {
        steps[i].first = starts[i];
    }
    for (std::size_t segment = 0; segment <= steps.size(); ++segment) {
        measure_segment(segment);
    }
    while (!steps.empty()) {
        const auto smallest = std::min_element(steps.begin(), steps.end(), [&](const LevelStep& a, const LevelStep& b) {
            return size_of(a) < size_of(b);
        });
        if (is_beyond(size_of(*smallest), limits.threshold)) {
            break;
        }
        const auto segment = static_cast<std::size_t>(smallest - steps.begin());
        steps.erase(smallest);
        measure_segment(segment);
    }
    return steps;
}

} // namespace

std::vector<std::size_t> partition_levels(std::span<const double> values, double noise) {
    const std::size_t n = values.size();
    if (n < 2 * shortest_segment || !(noise >= std::numeric_limits<double>::min())) {
        return {};
    }
    const double penalty = 3 * std::log(static_cast<double>(n)) * noise;
    std::vector<LevelPath> paths;
    for (const double level : candidate_levels(values, noise)) {
        paths.push_back({level});
    }
    // For the first `end` values: the least cost, and where the last segment then starts.
    std::vector<double> cost(n + 1, std::numeric_limits<double>::infinity());
    std::vector<std::size_t> last_start(n + 1, 0);
    cost[0] = 0;
    for (std::size_t end = 1; end <= n; ++end) {
        const double value = values[end - 1];
        const std::size_t start = end - std::min(end, shortest_segment);
        const double leaving = values[start];
        const double entry = cost[start] + penalty;
        double least = cost[end];
        for (LevelPath& path : paths) {
            path.deviation += std::abs(value - path.level);
            if (end < shortest_segment) {
                continue;
            }
            if (entry - path.deviation_before < path.offset) {
                path.offset = entry - path.deviation_before;
                path.start = start;
            }
            path.deviation_before += std::abs(leaving - path.level);
            if (path.offset + path.deviation < least) {
                least = path.offset + path.deviation;
                last_start[end] = path.start;
            }
        }
        cost[end] = least;
    }
    std::vector<std::size_t> starts;
    for (std::size_t start = last_start[n]; start > 0; start = last_start[start]) {
        starts.push_back(start);
    }
    std::reverse(starts.begin(), starts.end());
    return starts;
}

std::vector<LevelStep> find_steps(std::span<const double> values, const Limits& limits) {
    if (values.empty()) {
        return {};
    }
    std::vector<double> scaled(values.begin(), values.end());
    const bool logarithmic = take_logarithms(scaled);
    // Exact metrics have no noise to divide by. A floor far below the threshold hides no step that would be kept.
    const auto [low, high] = std::minmax_element(scaled.begin(), scaled.end());
    const double floor = std::max(limits.threshold / 20, 1e-9) * (logarithmic ? 1 : *high - *low);
    std::vector<std::size_t> starts = partition_levels(scaled, std::max(night_noise(scaled), floor));
    sharpen_starts(scaled, starts);
    add_closing_steps(values, starts, false, limits);
    add_closing_steps(std::vector(values.rbegin(), values.rend()), starts, true, limits);
    return merge_small_steps(values, starts, limits);
}

Verdict verdict_of_step(const LevelStep& step, std::size_t values, const MetricInfo& info) {
    const Verdict verdict = verdict_of_change(step.after - step.before, info.better);
    return step.first + 1 == values && verdict == Verdict::regressed && !info.exact ? Verdict::suspect : verdict;
}

} // namespace pmubench
