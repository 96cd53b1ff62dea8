#pragma once

#include <array>
#include <string_view>

namespace pmubench {

struct SimulatedMetric {
    const char* name;
    std::string_view terms; // Valgrind's events, to be added up
    bool counts_misses = false;
};

// As with perf's generic events, "cache" is the last level.
inline constexpr std::array simulated_metrics{
    SimulatedMetric{"sim-instructions", "Ir"},
    SimulatedMetric{"sim-branches", "Bc Bi"},
    SimulatedMetric{"sim-branch-misses", "Bcm Bim", true},
    SimulatedMetric{"sim-cache-references", "I1mr D1mr D1mw", true},
    SimulatedMetric{"sim-cache-misses", "ILmr DLmr DLmw", true},
};

struct SimulatedCost : std::array<double, simulated_metrics.size()> {
    SimulatedCost() : array{} {}
    SimulatedCost& operator+=(const SimulatedCost& more) {
        for (std::size_t metric = 0; metric < size(); ++metric) {
            (*this)[metric] += more[metric];
        }
        return *this;
    }
};

} // namespace pmubench
