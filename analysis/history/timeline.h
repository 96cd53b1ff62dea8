#pragma once

#include "analysis/history/night_value.h"
#include "analysis/history/paired_night.h"
#include "analysis/history/upkeep.h"

#include <limits>

namespace pmubench {

// Whether a time is over a day ahead of the clock, which no time zone explains.
bool is_future_time(std::int64_t time);

// One point in a machine's history: a result, or several that share a commit and a time but no benchmark.
struct Night {
    std::string commit;
    std::int64_t time = 0;
    std::string cpu, kernel, privilege;

    static Night of(const Context& context);
    std::string title() const; // "commit 1a2b3c of 2026-03-01"
};

// One metric of one series, followed over the nights.
struct Track {
    SeriesKey key;
    std::string metric;
    MetricInfo info;
    std::string method; // see `measuring_method`
    std::string caveat; // see `NightEvidence::caveat`
    // No night outside these times has a value, so that a search for one need not visit it.
    std::int64_t first_time = std::numeric_limits<std::int64_t>::max();
    std::int64_t last_time = std::numeric_limits<std::int64_t>::min();

    static Track of(const Result& result, const Series& series, const Column& column, const NightEvidence& evidence);
    bool operator==(const Track&) const = default;
};

// A pin that holds.
struct Acceptance {
    std::size_t night = 0;
    std::vector<SeriesKey> series; // sorted; empty for all
    std::string reason;
    std::int64_t last_result = 0; // the highest id that a result had when it was made

    bool covers(const SeriesKey& key) const;
};

// The history of one machine. Nights and tracks are known by their places here; values are fetched when needed.
class Timeline {
  public:
    Timeline() = default;
    Timeline& operator=(const Timeline&) = delete;
    virtual ~Timeline() = default;

    std::string machine;
    std::vector<Night> nights;                 // oldest first
    std::vector<Acceptance> acceptances;       // in the order in which they were made
    std::vector<Annotation> annotations;       // of all machines
    std::optional<std::size_t> pin;            // the last that covers all series
    std::map<SeriesKey, std::size_t> own_pins; // that take its place
    std::optional<std::size_t> pin_of(const SeriesKey& key) const;
    // By track: the last night that was no worse than its reference, and so has accepted its level as a pin would.
    std::vector<std::optional<std::size_t>> cleared;
    std::optional<std::size_t> accepted_night(std::size_t track) const;
    // How many nights are not dated in the future. Those that are must not hide them, and are left out until then.
    std::size_t due_nights() const;

    const std::vector<Track>& tracks() const { return tracks_; }
    std::vector<std::size_t> all_tracks() const;
    // Those that --include would keep in a result of this design.
    std::vector<std::size_t> included_tracks(const std::vector<std::string>& patterns, const Design& design) const;
    std::span<const std::size_t> tracks_named(const SeriesKey& key, const std::string& metric) const;
    // A metric that changes its unit, its formula, its method or its caveat starts a new track.
    std::optional<std::size_t> find_track(const Track& like) const;

    // What a night holds of these tracks. Both lists ascend.
    virtual std::vector<NightValue> values(std::size_t night, std::span<const std::size_t> wanted) const = 0;
    // Their regressions that are open after a night, which is later than the pin.
    virtual std::vector<Episode> episodes(std::size_t night, std::span<const std::size_t> wanted) const = 0;
    // All that was measured in a night, without derived columns.
    virtual Result result(std::size_t night) const = 0;
    // How a night stood to its references. It is empty unless `nightly` measured it.
    virtual std::vector<PairedSeries> pairs(std::size_t night) const = 0;
    // For findings.h.
    virtual const NightlyLog& nightly_log() const = 0;

  protected:
    Timeline(const Timeline&) = default;
    std::size_t add_track(Track track);
    // Condenses a column of a result of that time, and starts or extends its track.
    NightValue record(const Track& like, const Column& column, const NightEvidence& evidence, std::int64_t time);
    void end_track_at(std::size_t track, std::int64_t time) { tracks_[track].last_time = time; }

  private:
    std::vector<Track> tracks_;
    std::map<SeriesKey, std::map<std::string, std::vector<std::size_t>>> places_;
};

// The points of every track, oldest first.
using Windows = std::vector<std::vector<NightPoint>>;

// The last `count` points of the wanted tracks before the night `end`, however far back they lie.
Windows points_before(const Timeline& timeline, std::vector<std::size_t> wanted, std::size_t end, std::size_t count);
// Their first `count` points in the nights from `begin` up to, but not including, `end`.
Windows points_from(const Timeline& timeline, std::vector<std::size_t> wanted, std::size_t begin, std::size_t end,
                    std::size_t count);

} // namespace pmubench
