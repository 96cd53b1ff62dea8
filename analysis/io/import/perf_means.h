#pragma once

#include <optional>
#include <string_view>

namespace pmubench {

// Some versions of perf before 6.5 print the last run's counts under -r, in place of their means. The output names
// no version, so this collects what in one run's output shows that the counts are means.
class PerfMeans {
  public:
    struct Figure {
        std::string_view event, unit;
        double value = 0, error_percent = 0;
        std::string_view metric_value, metric_unit; // what perf derived from it, such as "1.638" and "K/sec"
    };
    void see(const Figure& figure);
    void see_version_without_fault() { shown_ = true; }
    bool shown() const;

  private:
    struct Time {
        double seconds = 0, rounding = 0, error = 0;
    };
    static bool agree(const std::optional<Time>& counted, const std::optional<Time>& mean);

    bool shown_ = false;
    std::optional<Time> clock_, mean_clock_, duration_, elapsed_;
};

} // namespace pmubench
