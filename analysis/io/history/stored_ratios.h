#pragma once

#include "analysis/model/series_key.h"

#include <optional>
#include <vector>

namespace pmubench {

// The ratios of one series to its reference in one night, without the rest of their rows.
struct StoredRatios {
    struct Ratio {
        std::string metric;
        double ratio = 1;
        std::optional<double> low, high;
    };
    std::size_t night = 0;
    SeriesKey key;
    std::string reference;
    std::vector<Ratio> ratios;
};

} // namespace pmubench
