#pragma once

#include <string>
#include <string_view>

namespace pmubench {

// A unit as people spell it, in pmubench's terms: "ms" is 0.001 seconds. One that fits none of ours keeps its name.
struct UnitScale {
    std::string unit;
    double multiplier = 1, divisor = 1; // apart, so that 100 ms is exactly 0.1 s

    double apply(double value) const { return value * multiplier / divisor; }
};
UnitScale unit_scale(std::string_view spelling);

} // namespace pmubench
