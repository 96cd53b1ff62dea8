#include "analysis/history/past.h"

#include "analysis/history/replay.h"
#include "analysis/model/functions.h"
#include "analysis/stats/statistics.h"

#include <algorithm>
#include <iterator>

namespace pmubench {

Past::Past(const Timeline& timeline, std::size_t end, const Result& tonight, const std::vector<std::size_t>& wanted)
    : timeline_(timeline), end_(end), tonight_(tonight), recent_(points_before(timeline, wanted, end, rule_window - 1)),
      accepted_(timeline.tracks().size()), episodes_(episodes_before(timeline, end)),
      superseded_(timeline.tracks().size()), values_tonight_(timeline.tracks().size()) {
    follow_tonight();
    std::map<std::size_t, std::vector<std::size_t>> by_pin;
    for (const std::size_t track : wanted) {
        if (const std::optional<std::size_t> pin = pin_of(track)) {
            by_pin[*pin].push_back(track);
        }
    }
    for (const auto& [pin, tracks] : by_pin) {
        read_accepted(pin, tracks);
    }
    std::vector<std::size_t> unpinned = wanted;
    std::erase_if(unpinned, [&](std::size_t track) { return !accepted_[track].empty(); });
    first_ = points_from(timeline, unpinned, 0, end, centre_nights);
}

void Past::read_accepted(std::size_t pin, std::vector<std::size_t> tracks) {
    Windows before = points_before(timeline_, tracks, pin + 1, noise_nights);
    std::erase_if(tracks, [&](std::size_t track) { return before[track].empty(); });
    const Windows next = points_from(timeline_, tracks, pin + 1, end_, 1);
    for (const std::size_t track : tracks) {
        accepted_[track] = std::move(before[track]);
        if (!next[track].empty() || (!recent_[track].empty() && recent_[track].back().night == end_)) {
            accepted_[track].push_back(next[track].empty() ? recent_[track].back() : next[track].front());
        }
    }
}

void Past::follow_tonight() {
    const NightEvidence evidence(tonight_.notes);
    for (const Series& series : FlatSeries(tonight_)) {
        for (const Column& column : series.columns) {
            const Track measured = Track::of(tonight_, series, column, evidence);
            const NightValue value = NightValue::of(series.key, column, measured.info, evidence);
            if (!value.value) {
                continue;
            }
            const std::optional<std::size_t> own = timeline_.find_track(measured);
            for (const std::size_t track : timeline_.tracks_named(series.key, column.metric)) {
                if (track == own) {
                    values_tonight_[track] = value;
                    recent_[track].push_back(value.point(end_));
                    advance_episodes(episodes_[track], track, {recent_[track], measured.info, pin_of(track)});
                } else if (!recent_[track].empty()) {
                    superseded_[track] = true;
                }
            }
        }
    }
}

std::span<const NightPoint> Past::earlier_points(std::size_t track) const {
    const std::span<const NightPoint> points = recent_[track];
    return points.empty() || points.back().night < end_ ? points : points.first(points.size() - 1);
}

bool Past::is_expected(std::size_t track) const {
    const std::span<const NightPoint> earlier = earlier_points(track);
    if (earlier.empty() || superseded_[track]) {
        return false;
    }
    if (recent_[track].back().night == end_) {
        return true;
    }
    // Functions come and go, and so do formulas; what is measured stays missed until a pin accepts its absence.
    const Track& about = timeline_.tracks()[track];
    const bool passing =
        about.key.is_function() || (!about.info.formula.empty() && !tonight_.metrics.contains(about.metric));
    return earlier.back().night >= (passing ? end_ - 1 : pin_of(track).value_or(0));
}

NightValue Past::typical_night(std::size_t track) const {
    const std::span<const NightPoint> earlier = earlier_points(track);
    std::vector<NightPoint> points{earlier.back()};
    const auto counts = [&](const NightPoint& point) { return point.night >= pin_of(track).value_or(0); };
    for (auto point = earlier.rbegin() + 1; point != earlier.rend() && points.size() < centre_nights; ++point) {
        if (counts(*point)) {
            points.push_back(*point);
        }
    }
    // Of an even number, the better of the middle two, so that a regression does not become the baseline at once.
    const int sign = worse_sign(timeline_.tracks()[track].info.better);
    std::stable_sort(points.begin(), points.end(), [&](const NightPoint& a, const NightPoint& b) {
        return sign < 0 ? a.value > b.value : a.value < b.value;
    });
    return timeline_.values(points[(points.size() - 1) / 2].night, std::array{track}).at(0);
}

Result Past::baseline() const {
    Result baseline;
    // Nights with other caveats are on other tracks, so those that tonight is compared with share its own.
    std::ranges::copy_if(tonight_.notes, std::back_inserter(baseline.notes),
                         [](const Note& note) { return note.code.undermines() == Undermines::one_sided; });
    std::map<SeriesKey, std::size_t> places;
    for (std::size_t track = 0; track < timeline_.tracks().size(); ++track) {
        if (!is_expected(track)) {
            continue;
        }
        const Track& about = timeline_.tracks()[track];
        const auto [place, is_new] = places.emplace(about.key, baseline.series.size());
        if (is_new) {
            baseline.series.push_back({.key = about.key});
        }
        baseline.metrics[about.metric] = about.info;
        Column& column = baseline.series[place->second].column(about.metric) = Column(about.metric);
        if (about.info.unit == units::state) {
            const std::vector<Episode>& open = episodes_[track];
            column.add(Reading::of(open.empty() ? earlier_points(track).back().value : open.front().level.centre));
        } else {
            const NightValue typical = typical_night(track);
            column.reported = {.mean = typical.value.value_or(0), .n = typical.n, .stddev = typical.stddev};
        }
    }
    nest_functions(baseline);
    return baseline;
}

std::optional<std::size_t> Past::continued(const SeriesKey& key, const std::string& metric) const {
    for (const std::size_t track : timeline_.tracks_named(key, metric)) {
        if (recent_[track].size() > 1 && recent_[track].back().night == end_) {
            return track;
        }
    }
    return std::nullopt;
}

bool Past::is_restarted(const SeriesKey& key, const std::string& metric) const {
    const std::optional<std::size_t> own = continued(key, metric);
    return std::ranges::any_of(timeline_.tracks_named(key, metric), [&](std::size_t track) {
        if (!superseded_[track] || !own) {
            return static_cast<bool>(superseded_[track]);
        }
        // Another formula or method is the user's choice. Another unit or a new caveat may be an accident.
        const Track& now = timeline_.tracks()[*own];
        const Track& was = timeline_.tracks()[track];
        const bool accident = (now.info.unit != was.info.unit && now.info.formula == was.info.formula) ||
                              (!now.caveat.empty() && now.caveat != was.caveat);
        return accident && was.first_time < now.first_time && recent_[*own].size() <= centre_nights &&
               recent_[track].back().night >= pin_of(track).value_or(0);
    });
}

bool Past::accepts_failure(const Series& series) const {
    return std::any_of(series.columns.begin(), series.columns.end(), [&](const Column& column) {
        const std::optional<std::size_t> track = continued(series.key, column.metric);
        if (!track || timeline_.tracks()[*track].info.unit != units::state) {
            return false;
        }
        return std::any_of(accepted_[*track].begin(), accepted_[*track].end(), [&](const NightPoint& point) {
            return point.night == pin_of(*track) && point.value == Reading::of(State::fail).raw;
        });
    });
}

std::optional<NightJudgement> Past::judge(std::size_t track, const Limits& limits) const {
    const MetricInfo info = tonight_.info(timeline_.tracks()[track].metric);
    std::optional<double> pinned;
    if (pin_of(track) && !accepted_[track].empty()) {
        pinned = pinned_level(accepted_[track], info, *pin_of(track));
    }
    return judge_night({recent_[track], info, pin_of(track)}, episodes_[track], limits, pinned);
}

std::optional<double> Past::first_level(std::size_t track) const {
    return first_[track].empty() ? std::nullopt : std::optional(median_of(values_of_points(first_[track])));
}

} // namespace pmubench
