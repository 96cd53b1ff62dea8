#pragma once

#include <chrono>

namespace pmubench {

using Clock = std::chrono::steady_clock; // CLOCK_MONOTONIC

inline double seconds_between(Clock::time_point start, Clock::time_point end) {
    return std::chrono::duration<double>(end - start).count();
}

} // namespace pmubench
