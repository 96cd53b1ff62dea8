#pragma once

#include "collector/site/sketch.h"

namespace pmubench {

// How far back "lately" goes, for improvements and for changes to a machine.
inline constexpr std::size_t recent_nights = 14;

// The most pressing first.
enum class Urgency : std::uint8_t { regressed, failed, unsettled, improved, steady, retired };
std::string_view name_of(Urgency urgency);
Tone tone_of(Urgency urgency);

// One metric that moved on one machine.
struct MovedMetric {
    std::string metric, machine, unit;
    std::optional<double> before, after, ratio, low, high;
    Verdict verdict = Verdict::changed;
    std::string remark;
    std::optional<std::int64_t> since;

    std::string change() const; // "+5.2%"; empty where there are no figures
};

// Where a change came in, as far as that is known.
struct Origin {
    std::string good, bad; // after the first commit, and no later than the second
    std::optional<std::int64_t> time;
    std::optional<Culprit> culprit;
    bool searching = false;
    std::string remark;

    std::string identity() const; // the same for all that one commit, or one night, brought
};

// Something about one benchmark that is worth a look, however many metrics and machines show it.
struct Concern {
    Urgency urgency = Urgency::steady;
    SeriesKey key;
    std::string page, view; // the view is the part of the address that shows it
    Origin origin;
    std::vector<MovedMetric> metrics; // the one that shows it best comes first; never none
    Sketch sketch;
    std::vector<ProfileChange> places; // call paths or else functions, the largest difference first
    std::optional<Failure> failure;

    double size() const; // of the change, for sorting
};

// The most pressing first.
std::vector<Concern> concerns_of(const JudgedLab& lab, const BenchmarkPast& benchmark);

} // namespace pmubench
