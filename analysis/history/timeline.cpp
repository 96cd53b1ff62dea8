#include "analysis/history/timeline.h"

#include "analysis/base/pattern.h"
#include "analysis/base/timestamp.h"
#include "analysis/model/functions.h"
#include "analysis/model/method.h"
#include "analysis/model/selection.h"

#include <algorithm>
#include <ctime>
#include <fmt/core.h>
#include <numeric>

namespace pmubench {
namespace {

// Adds a night's points to the windows of the pending tracks.
void collect_night(const Timeline& timeline, std::size_t night, const std::vector<std::size_t>& pending,
                   Windows& windows) {
    const std::int64_t time = timeline.nights[night].time;
    std::vector<std::size_t> possible;
    std::copy_if(pending.begin(), pending.end(), std::back_inserter(possible), [&](std::size_t track) {
        return timeline.tracks()[track].first_time <= time && time <= timeline.tracks()[track].last_time;
    });
    for (const NightValue& value : timeline.values(night, possible)) {
        if (value.value) {
            windows[value.track].push_back(value.point(night));
        }
    }
}

} // namespace

bool is_future_time(std::int64_t time) {
    constexpr std::int64_t day = 86400;
    return time > std::time(nullptr) + day;
}

Night Night::of(const Context& context) {
    return {context.commit, context.time.value_or(0), context.cpu, context.kernel, context.privilege};
}

std::string Night::title() const {
    const std::string name = commit.empty() ? "the result" : "commit " + short_commit(commit);
    return time == 0 ? name : fmt::format("{} of {}", name, format_time(time).substr(0, sizeof "2026-03-01" - 1));
}

Track Track::of(const Result& result, const Series& series, const Column& column, const NightEvidence& evidence) {
    Track track{series.key, column.metric, result.info(column.metric)};
    if (track.info.unit != units::state && track.metric != metrics::compile_time) {
        track.method = measuring_method(result.context, series);
        track.caveat = evidence.caveat(series.key);
    }
    return track;
}

bool Acceptance::covers(const SeriesKey& key) const {
    return series.empty() || std::ranges::binary_search(series, program_key(key));
}

std::optional<std::size_t> Timeline::pin_of(const SeriesKey& key) const {
    if (own_pins.empty()) {
        return pin;
    }
    const auto own = key.is_function() ? own_pins.find(program_key(key)) : own_pins.find(key);
    return own == own_pins.end() ? pin : own->second;
}

std::optional<std::size_t> Timeline::accepted_night(std::size_t track) const {
    return std::max(pin_of(tracks_[track].key), track < cleared.size() ? cleared[track] : std::nullopt);
}

std::size_t Timeline::due_nights() const {
    const auto end =
        std::ranges::partition_point(nights, [](const Night& night) { return !is_future_time(night.time); });
    return static_cast<std::size_t>(end - nights.begin());
}

std::vector<std::size_t> Timeline::all_tracks() const {
    std::vector<std::size_t> all(tracks_.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
}

std::optional<std::size_t> Timeline::find_track(const Track& like) const {
    for (const std::size_t track : tracks_named(like.key, like.metric)) {
        const Track& known = tracks_[track];
        if (known.info.unit == like.info.unit && known.info.formula == like.info.formula &&
            known.method == like.method && known.caveat == like.caveat) {
            return track;
        }
    }
    return std::nullopt;
}

std::span<const std::size_t> Timeline::tracks_named(const SeriesKey& key, const std::string& metric) const {
    const auto series = places_.find(key);
    if (series == places_.end()) {
        return {};
    }
    const auto named = series->second.find(metric);
    return named == series->second.end() ? std::span<const std::size_t>() : named->second;
}

std::vector<std::size_t> Timeline::included_tracks(const std::vector<std::string>& patterns,
                                                   const Design& design) const {
    const std::vector<Pattern> compiled(patterns.begin(), patterns.end());
    std::vector<std::size_t> included = all_tracks();
    std::erase_if(included, [&](std::size_t track) {
        return !is_included(compiled, tracks_[track].key, design.kind == Design::Kind::single);
    });
    return included;
}

std::size_t Timeline::add_track(Track track) {
    places_[track.key][track.metric].push_back(tracks_.size());
    tracks_.push_back(std::move(track));
    return tracks_.size() - 1;
}

NightValue Timeline::record(const Track& like, const Column& column, const NightEvidence& evidence, std::int64_t time) {
    NightValue condensed = NightValue::of(like.key, column, like.info, evidence);
    const std::optional<std::size_t> known = find_track(like);
    condensed.track = known ? *known : add_track(like);
    if (condensed.value) {
        Track& track = tracks_[condensed.track];
        if (time >= track.last_time) {
            track.info = like.info;
            track.last_time = time;
        }
        track.first_time = std::min(track.first_time, time);
    }
    return condensed;
}

Windows points_before(const Timeline& timeline, std::vector<std::size_t> wanted, std::size_t end, std::size_t count) {
    Windows windows(timeline.tracks().size());
    for (std::size_t night = end; night-- > 0 && !wanted.empty();) {
        std::erase_if(wanted, [&](std::size_t track) {
            return windows[track].size() == count || timeline.tracks()[track].first_time > timeline.nights[night].time;
        });
        collect_night(timeline, night, wanted, windows);
    }
    for (std::vector<NightPoint>& window : windows) {
        std::reverse(window.begin(), window.end());
    }
    return windows;
}

Windows points_from(const Timeline& timeline, std::vector<std::size_t> wanted, std::size_t begin, std::size_t end,
                    std::size_t count) {
    Windows windows(timeline.tracks().size());
    for (std::size_t night = begin; night < end && !wanted.empty(); ++night) {
        std::erase_if(wanted, [&](std::size_t track) {
            return windows[track].size() == count || timeline.tracks()[track].last_time < timeline.nights[night].time;
        });
        collect_night(timeline, night, wanted, windows);
    }
    return windows;
}

} // namespace pmubench
