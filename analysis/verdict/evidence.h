#pragma once

#include "analysis/model/result.h"

// The one place that decides whether figures may be judged, be they live, imported or from a history. A doubt is a
// text that gives the cause and the remedy.
namespace pmubench {

// Half of the runs or more have no value, or a value is one that no work could give.
std::optional<std::string> doubt_in_readings(const Column& column, const MetricInfo& info);

// The notes of one result that undermine figures. Refers to them, so they must outlive it.
class Doubts {
  public:
    explicit Doubts(const std::vector<Note>& notes);

    // For a column that is judged by itself, as a night's is before it becomes a reference.
    std::optional<std::string> on(const SeriesKey& key, const Column& column, const MetricInfo& info) const;
    // What happened to this series and is not known to have happened to its counterpart, so that their work differs.
    std::optional<std::string> unless_shared(const SeriesKey& key, const Doubts& other, const SeriesKey& its) const;

  private:
    template <class Test> const Note* find(const SeriesKey& key, const Test& test) const;

    std::multimap<std::string_view, const Note*> by_benchmark_;
};

// Whether something that was to be judged has no row, so that no gate can pass.
bool is_incomplete(const std::vector<Note>& notes);

// How many of a series' runs failed, by its states or, where a format has none, by its readings.
struct FailureRate {
    std::size_t failed = 0, runs = 0;

    static FailureRate of_states(const Column& states);
    static FailureRate of_readings(const Series& series);
    // By half of the runs, or by more than chance explains.
    bool is_far_above(const FailureRate& other) const;
};

} // namespace pmubench
