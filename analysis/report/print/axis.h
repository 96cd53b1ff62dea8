#pragma once

#include "analysis/report/document/chart.h"

#include <span>

namespace pmubench {

// Places values between 0 and 1.
class Axis {
  public:
    // From the least to the greatest value. A logarithmic axis ignores values that are not positive.
    Axis(std::span<const double> values, bool logarithmic);

    bool holds(double value) const;
    double place(double value) const;
    double value_at(double place) const;
    bool flat() const { return high_ <= low_; }
    Axis padded(double fraction) const;
    // A few round values within the axis; round in KiB, MiB and so on for bytes.
    std::vector<double> ticks(std::string_view unit) const;

  private:
    bool logarithmic_;
    double low_ = 0, high_ = 0; // logarithms, on a logarithmic axis
};

std::vector<double> x_values(const CurveChart& chart);
// What the vertical axis must hold.
std::vector<double> y_values(const CurveChart& chart);
// Whether the values are positive and span so much that they read best as logarithms.
bool suits_logarithms(std::span<const double> values);
// A round quantity without the zeros that end its decimals.
std::string tick_label(double value, std::string_view unit);

} // namespace pmubench
