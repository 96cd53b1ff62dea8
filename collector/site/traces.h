#pragma once

#include "collector/site/judged_lab.h"

#include <functional>

namespace pmubench {

struct TracePoint {
    std::size_t night = 0;
    double value = 0;
    std::optional<double> stddev;
};

// Against the reference that `nightly` interleaved it with.
struct TraceRatio {
    std::size_t night = 0;
    double ratio = 1;
    std::optional<double> low, high;
    bool new_reference = false;
};

struct TraceChange {
    std::size_t point = 0; // the first at the new level
    double before = 0, after = 0;
    Verdict verdict = Verdict::changed;
    bool of_the_machine = false; // the reference moved with it
    bool found = false;          // by `nightly`, against the reference

    std::optional<double> ratio() const;
};

// One metric of one benchmark on one machine, over all its nights.
struct Trace {
    const SiteMachine* machine = nullptr;
    std::size_t track = 0;
    std::vector<TracePoint> points; // oldest first, and never none
    std::vector<TraceRatio> ratios;
    std::vector<TraceChange> changes;
    std::optional<double> noise; // of the logarithms, from night to night of late
    Limits limits;
    bool gated = false;
    bool current = true;                // no other form of its metric has taken its place
    const ComparisonRow* row = nullptr; // the newest night's verdict

    const Track& about() const { return machine->timeline.tracks()[track]; }
    bool is_state() const { return about().info.unit == units::state; }
    const Night& night_of(std::size_t point) const { return machine->nights[points[point].night]; }
    std::optional<std::size_t> point_from(std::size_t night) const; // the first at or after it
};

struct BenchmarkPast {
    SeriesKey key;
    std::string page;
    std::vector<Trace> traces; // what people look at first comes first, and states last

    const Trace* current(const SiteMachine& machine, std::string_view metric) const;
    const Trace* leading(const SiteMachine& machine) const; // its first figure there
};

// Visits the benchmarks in the order of their names, and holds only a few of them at a time. A function counts as a
// benchmark where its program has no figures of its own.
void read_benchmarks(const JudgedLab& lab, const std::function<void(const BenchmarkPast&)>& visit);

} // namespace pmubench
