#pragma once

#include "analysis/history/night_level.h"
#include "analysis/model/metric.h"

// The level that a track's earlier nights set for tonight.
namespace pmubench {

// The rule looks no further back than this: two nights to judge, a centre's worth, and the noise around a pin.
inline constexpr std::size_t rule_window = 2 + centre_nights + noise_nights + 1;

struct NightPoint {
    std::uint32_t night = 0;
    bool steady = false; // enough runs, all of them identical
    double value = 0;
    double error = 0; // the standard error that the night's own runs show, relative to the value
};
using NightPoints = std::span<const NightPoint>;

std::vector<double> values_of_points(NightPoints points);
NightPoints last_points(NightPoints points, std::size_t count);
NightLevel level_of_points(NightPoints points);
// The standard deviation of a night, as far as the runs within these nights show it.
double error_within(NightPoints points);
bool is_accepted(const NightPoint& point, std::optional<std::size_t> pin);

// One track as the rule sees it on one night.
struct RuleInput {
    std::span<const NightPoint> points; // oldest first, and the last is tonight's
    const MetricInfo& info;
    std::optional<std::size_t> pin;
};

// The level of all but the last `judged` points. Nights up to the pin count at the level that it accepted.
NightLevel level_before(const RuleInput& input, std::size_t judged);
// Exact by nature, or seen to be: identical runs on both nights, and no noise between the nights before.
bool is_exact_tonight(const RuleInput& input);
NightLevel exact_level(const RuleInput& input);

// The level that the pin accepted. Some points must be no later than the pin; of the later ones, the first is used.
double pinned_level(std::span<const NightPoint> points, const MetricInfo& info, std::size_t pin);

// 1 when a rise is for the worse, -1 when a fall is, 0 when neither.
int worse_sign(Better better);

} // namespace pmubench
