#include "analysis/verdict/pairs.h"

#include "analysis/stats/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pmubench {
namespace {

Reading pooled_reading(const Column& column, std::size_t first, std::size_t count) {
    if (count == 1) {
        return column[first];
    }
    Column part("");
    for (std::size_t run = first; run < first + count; ++run) {
        part.add(column[run]);
    }
    const Statistics pooled = condense(part);
    return pooled.mean ? Reading::of(*pooled.mean) : Reading::absent(Missing::not_counted);
}

} // namespace

std::vector<double> Pairs::log_ratios() const {
    std::vector<double> ratios(size());
    for (std::size_t i = 0; i < size(); ++i) {
        ratios[i] = std::log(candidate[i]) - std::log(baseline[i]);
        if (!std::isfinite(ratios[i])) {
            return {};
        }
    }
    return ratios;
}

Pairs Pairs::quietest_quarter(Better better) const {
    const double sign = better == Better::higher ? -1 : 1;
    std::vector<std::size_t> order(size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return sign * baseline[i] * candidate[i]; });
    Pairs quiet;
    for (std::size_t rank = 0; 4 * rank < size(); ++rank) {
        quiet.baseline.push_back(baseline[order[rank]]);
        quiet.candidate.push_back(candidate[order[rank]]);
    }
    return quiet;
}

Pairs pair_runs(const Column& baseline, const Column& candidate, std::size_t rotation) {
    Pairs pairs;
    for (std::size_t first = 0; first + rotation <= std::min(baseline.size(), candidate.size()); first += rotation) {
        const Reading before = pooled_reading(baseline, first, rotation);
        const Reading after = pooled_reading(candidate, first, rotation);
        if (before.present() && after.present()) {
            pairs.baseline.push_back(before.value());
            pairs.candidate.push_back(after.value());
        }
    }
    return pairs;
}

} // namespace pmubench
