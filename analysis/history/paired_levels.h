#pragma once

#include "analysis/history/timeline.h"

namespace pmubench {

// A track's values with the machine's own changes taken out. From one night to the next it moves as the paired ratio
// does, and only where a night has none, as the absolute value. Without `nightly`, it is the values themselves.
class PairedLevels {
  public:
    explicit PairedLevels(const Timeline& timeline) : timeline_(timeline), tracks_(timeline.tracks().size()) {}

    // The nights in their order, each with the values that `Timeline::values` gives.
    void add_night(std::size_t night, const std::vector<NightValue>& values);
    // One for each night in which the track had a value.
    const std::vector<double>& of_track(std::size_t track) const { return tracks_[track].levels; }

  private:
    struct TrackLevels {
        std::vector<double> levels;
        double scale = 1;                           // of the last level to its value
        std::map<std::string, double> of_reference; // the level of each commit that was one
        std::vector<std::size_t> nights;
    };
    double level_of_reference(TrackLevels& track, const std::string& commit, double otherwise) const;

    const Timeline& timeline_;
    std::vector<TrackLevels> tracks_;
};

} // namespace pmubench
