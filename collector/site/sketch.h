#pragma once

#include "analysis/report/document/document.h"
#include "collector/site/traces.h"

namespace pmubench {

inline constexpr std::size_t sketched_nights = 60;

// A small chart without axes.
struct Sketch {
    std::vector<double> values;
    std::optional<std::size_t> turn; // the first value after a change
    std::int64_t from = 0;           // the time of its first night

    // The recent nights, and as many more as it takes to show the change at that point.
    static Sketch of(const Trace& trace, std::optional<std::size_t> change);
    std::string svg(Tone after_the_turn) const;
};

// The range of the values, of which there must be one, but for rare, single nights that lie far from their neighbours.
std::pair<double, double> usual_range(std::span<const double> values);

} // namespace pmubench
