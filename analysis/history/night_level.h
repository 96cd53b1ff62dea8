#pragma once

#include <span>
#include <vector>

namespace pmubench {

inline constexpr std::size_t centre_nights = 10;
inline constexpr std::size_t noise_nights = 30;

// A night is beyond the noise when it lies this many standard deviations from the centre.
inline constexpr double night_noise_multiple = 3;
// Two nights confirm a change when their mean is beyond the noise and each is beyond this many standard deviations.
// Asking the full noise of each would miss a step whenever one of the two happens to fall a little short.
inline constexpr double confirming_deviations = 2.5;
// One night this far out is too much to wave through, though it confirms nothing.
inline constexpr double alarming_deviations = 10;
inline constexpr double alarming_change = 0.2;
// A young history's noise is a rough guess, so only a change that dwarfs it is remembered.
inline constexpr double smallest_young_change = 0.05;
// The size of a change from or to zero, which is beyond every threshold.
inline constexpr double boundless_change = 1e9;

// ln(to / from), extended to values that are not positive. Its sign is that of the difference.
double log_change(double from, double to);

// Replaces the values by their logarithms, unless one of them has none. Returns whether it did.
bool take_logarithms(std::vector<double>& values);

// The standard deviation of one night, from the differences between neighbours, which a step barely affects.
double night_noise(std::span<const double> values);

// Where a metric stands, and how far it strays from night to night.
struct NightLevel {
    double centre = 0;
    double noise = 0;    // of the logarithms, unless `linear`
    bool linear = false; // some value was not positive

    // `log_change` from the centre; 0 for a value within that many standard deviations.
    double departure(double value, double deviations = night_noise_multiple) const;
    double relative_noise() const;
    bool operator==(const NightLevel&) const = default;
};

// The level of the last `centre_nights` values, and the noise of the last `noise_nights`.
NightLevel level_of_nights(std::span<const double> values);

} // namespace pmubench
