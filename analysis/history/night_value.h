#pragma once

#include "analysis/history/night_rule.h"
#include "analysis/verdict/evidence.h"

namespace pmubench {

// Asks the rules of evidence about the figures of one night. Refers to its notes, so they must outlive it.
class NightEvidence {
  public:
    explicit NightEvidence(const std::vector<Note>& notes);

    // Why a column may neither pass nor become part of the history's levels, if that is so.
    std::optional<std::string> doubt(const SeriesKey& key, const Column& column, const MetricInfo& info) const;
    // The codes of the notes that make a series comparable only with nights that have them too.
    std::string caveat(const SeriesKey& key) const;

  private:
    Doubts doubts_;
    std::vector<const Note*> one_sided_;
    bool interrupted_ = false;
};

// A column, condensed to what the history needs of it.
struct NightValue {
    std::size_t track = 0;
    // What is judged: the mean without stray runs, or the worst `State`. Nothing where the evidence is in doubt.
    std::optional<double> value, stddev;
    std::optional<double> multiplex;
    std::optional<std::size_t> n;
    // As it was measured, for the SQL views alone; not read back.
    std::optional<double> measured, measured_stddev;
    Missing missing = Missing::none;

    static NightValue of(const SeriesKey& key, const Column& column, const MetricInfo& info,
                         const NightEvidence& evidence);
    NightPoint point(std::size_t night) const; // only with a value
};

} // namespace pmubench
