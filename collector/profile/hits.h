#pragma once

#include <vector>

namespace pmubench {

// The samples of one event at one place.
struct Hits {
    double samples = 0;
    double events = 0;  // the sum of their periods
    double squares = 0; // the sum of their squared periods, which estimates the variance of `events`

    Hits& operator+=(const Hits& more) {
        samples += more.samples;
        events += more.events;
        squares += more.squares;
        return *this;
    }
};
using EventHits = std::vector<Hits>; // one per sampled event

} // namespace pmubench
