#include "analysis/io/import/perf_means.h"

#include "analysis/io/import/written_number.h"
#include "analysis/model/metric.h"

#include <cmath>

namespace pmubench {
namespace {

// 0 for what is no rate.
double perf_rate_scale(std::string_view unit) {
    if (unit == "GHz" || unit == "G/sec") {
        return 1e9;
    }
    return unit == "M/sec" ? 1e6 : unit == "K/sec" ? 1e3 : unit == "/sec" ? 1 : 0;
}

} // namespace

void PerfMeans::see(const Figure& figure) {
    const std::string_view event = plain_name(figure.event);
    const double error = figure.error_percent / 100;
    const bool is_whole = figure.value == std::floor(figure.value);
    if (event == "task-clock" || event == "cpu-clock") {
        shown_ = shown_ || figure.unit != "msec"; // only much older and much newer versions have no such unit
        clock_ = {figure.value / 1e3, 5e-6, error};
    } else if (event == "duration_time") {
        duration_ = {figure.value / 1e9, 0, error};
    } else if (event == metrics::wall_time) {
        // The footer, which is always a mean, has two or three digits of its error.
        elapsed_ = {figure.value, figure.value * error / 100, error};
    } else if (figure.unit.empty() && !is_whole) {
        shown_ = true;
    }
    // Every version divides a count by the mean of the clock.
    const double scale = perf_rate_scale(figure.metric_unit);
    if (const double rate = scale > 0 ? parse_ungrouped_number(figure.metric_value).value_or(0) : 0; rate > 0) {
        const double seconds = figure.value / (rate * scale);
        if (const double rounding = seconds * 0.0005 / rate; !mean_clock_ || rounding < mean_clock_->rounding) {
            mean_clock_ = {seconds, rounding};
        }
    }
}

// Only where a single run would seldom come so near the mean.
bool PerfMeans::agree(const std::optional<Time>& counted, const std::optional<Time>& mean) {
    if (!counted || !mean) {
        return false;
    }
    const double rounding = counted->rounding + mean->rounding;
    return std::abs(counted->seconds - mean->seconds) <= rounding && 10 * rounding < counted->seconds * counted->error;
}

bool PerfMeans::shown() const {
    return shown_ || agree(clock_, mean_clock_) || agree(duration_, elapsed_);
}

} // namespace pmubench
