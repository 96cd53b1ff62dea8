#pragma once

#include "analysis/history/night_level.h"

#include <optional>

namespace pmubench {

// Nights that go back and forth between two levels which lie far apart.
struct Alternation {
    NightLevel calm;  // of the better nights alone
    double worse = 0; // the latest of the others
};

// Only where it still goes on in the last of the values. `worse_sign` is 1 when a rise is for the worse.
std::optional<Alternation> find_alternation(std::span<const double> values, int worse_sign);

} // namespace pmubench
