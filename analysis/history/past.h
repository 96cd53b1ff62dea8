#pragma once

#include "analysis/history/timeline.h"

namespace pmubench {

// What the nights before `end` say about a result that follows them. Reads a bounded number of them.
class Past {
  public:
    // Of the tracks, only the wanted ones are considered. `tonight` holds its followed figures.
    Past(const Timeline& timeline, std::size_t end, const Result& tonight, const std::vector<std::size_t>& wanted);

    // What tonight is expected to hold: all that was measured since the pin, each figure as a typical night had it.
    Result baseline() const;
    // The track that a metric of tonight's continues, if it has a value tonight.
    std::optional<std::size_t> continued(const SeriesKey& key, const std::string& metric) const;
    // Whether the series failed in the pinned night too.
    bool accepts_failure(const Series& series) const;
    // Whether the metric has left the track of the earlier nights, and its new one cannot stand in for that yet.
    bool is_restarted(const SeriesKey& key, const std::string& metric) const;

    std::optional<NightJudgement> judge(std::size_t track, const Limits& limits) const;
    std::span<const NightPoint> points(std::size_t track) const { return recent_[track]; }
    // The level of a track's first nights; nothing when a pin has taken their place.
    std::optional<double> first_level(std::size_t track) const;
    NightValue typical_night(std::size_t track) const;
    const NightValue& tonight(std::size_t track) const { return values_tonight_[track]; } // of a continued track

  private:
    std::optional<std::size_t> pin_of(std::size_t track) const { return timeline_.accepted_night(track); }
    void follow_tonight();
    void read_accepted(std::size_t pin, std::vector<std::size_t> tracks);
    bool is_expected(std::size_t track) const;
    std::span<const NightPoint> earlier_points(std::size_t track) const;

    const Timeline& timeline_;
    std::size_t end_;
    const Result& tonight_;
    Windows recent_;                             // tonight's point included
    Windows accepted_;                           // up to the pin, and one point more
    Windows first_;                              // of the tracks that have no point up to the pin
    std::vector<std::vector<Episode>> episodes_; // open after tonight
    std::vector<bool> superseded_;
    std::vector<NightValue> values_tonight_;
};

} // namespace pmubench
