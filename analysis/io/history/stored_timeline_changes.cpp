// What changes a machine's part of the database; stored_timeline.cpp reads it.
#include "analysis/history/intake.h"
#include "analysis/history/replay.h"
#include "analysis/io/history/labels_json.h"
#include "analysis/io/history/stored_timeline.h"
#include "analysis/model/functions.h"

#include <algorithm>
#include <fmt/core.h>
#include <utility>

namespace pmubench {

std::vector<NightValue> StoredTimeline::condense_result(const Result& result, std::int64_t time) {
    if (saved_tracks_.empty()) {
        saved_tracks_ = tracks();
    }
    const NightEvidence evidence(result.notes);
    std::vector<NightValue> condensed;
    for (const Series& series : FlatSeries(result)) {
        for (const Column& column : series.columns) {
            condensed.push_back(record(Track::of(result, series, column, evidence), column, evidence, time));
        }
    }
    while (track_ids_.size() < tracks().size()) {
        save_track(track_ids_.size());
    }
    std::stable_sort(condensed.begin(), condensed.end(),
                     [](const NightValue& a, const NightValue& b) { return a.track < b.track; });
    return condensed;
}

void StoredTimeline::save_values(std::size_t night, const std::vector<NightValue>& condensed) {
    SqlStatement insert(connection_, "REPLACE INTO stored_value VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (const NightValue& value : condensed) {
        const auto missing = value.measured ? std::nullopt : std::optional(name_of(value.missing));
        insert.with(night_ids_[night], track_ids_[value.track], value.measured, value.measured_stddev, value.multiplex,
                    value.n, missing, value.value, value.stddev);
        insert.run();
    }
    mark_changed(night, night);
}

std::size_t StoredTimeline::add(const Result& result) {
    const std::vector<NightValue> condensed = condense_result(result, result.context.time.value_or(0));
    const std::size_t night = night_for(result, condensed);
    save_values(night, condensed);
    return night;
}

void StoredTimeline::restate() {
    for (std::size_t night = 0; night < nights.size(); ++night) {
        restate_night(night);
    }
    settle();
}

void StoredTimeline::restate_night(std::size_t night, const std::function<bool(const std::string&)>& is_concerned) {
    const auto is_spared = [&](const SeriesKey& key) { return is_concerned && !is_concerned(key.benchmark); };
    SqlStatement forget(connection_, "DELETE FROM stored_value WHERE night = ? AND track = ?");
    std::vector<std::size_t> concerned = all_tracks();
    std::erase_if(concerned, [&](std::size_t track) { return is_spared(tracks()[track].key); });
    const std::vector<NightValue> former = values(night, concerned);
    if (former.empty() && is_concerned) {
        return;
    }
    for (const NightValue& value : former) {
        forget.with(night_ids_[night], track_ids_[value.track]).run();
    }
    std::set<std::size_t> taken;
    for (Result& part : parts(night)) {
        std::erase_if(part.series, [&](const Series& series) { return is_spared(series.key); });
        const std::vector<NightValue> condensed =
            condense_result(followed_figures(std::move(part)), nights[night].time);
        for (const NightValue& value : condensed) {
            if (!taken.insert(value.track).second && !upkeep_.empty()) {
                throw Error(fmt::format("{} on '{}' would then hold '{}' twice; remove a result that has it first",
                                        nights[night].title(), machine, tracks()[value.track].key.title()));
            }
        }
        save_values(night, condensed);
    }
}

void StoredTimeline::follow_removals(const std::set<std::int64_t>& night_ids) {
    std::int64_t earliest = std::numeric_limits<std::int64_t>::max();
    for (const std::int64_t id : night_ids) {
        SqlStatement(connection_, "DELETE FROM stored_episode WHERE night = ?1 OR since = ?1").with(id).run();
        if (const std::optional<std::size_t> night = find_night(id)) {
            restate_night(*night);
        } else {
            SqlStatement(connection_, "DELETE FROM stored_value WHERE night = ?").with(id).run();
        }
        SqlStatement time(connection_, "SELECT time FROM stored_night WHERE id = ?");
        earliest = std::min(earliest, time.with(id).first_integer().value_or(earliest));
    }
    // A track is described by its newest night, which may now be another.
    if (saved_tracks_.empty()) {
        saved_tracks_ = tracks();
    }
    std::vector<std::size_t> touched = all_tracks();
    std::erase_if(touched, [&](std::size_t track) { return tracks()[track].last_time < earliest; });
    const Windows newest = points_before(*this, touched, nights.size(), 1);
    std::set<std::size_t> describing;
    for (const std::size_t track : touched) {
        end_track_at(track, std::numeric_limits<std::int64_t>::min());
        if (!newest[track].empty()) {
            describing.insert(newest[track].front().night);
        }
    }
    for (const std::size_t night : describing) {
        restate_night(night);
    }
}

void StoredTimeline::follow_pins() {
    follow_pairs();
    load_pins();
    SqlStatement(connection_, "DELETE FROM stored_pin WHERE machine = ?").with(machine).run();
    if (pin) {
        SqlStatement(connection_, "INSERT INTO stored_pin VALUES (?, ?)").with(machine, night_ids_[*pin]).run();
    }
    if (!nights.empty()) {
        mark_changed(0, nights.size() - 1);
    }
}

// The night that this result is a further part of, or else a new one, after all those of the same time.
std::size_t StoredTimeline::night_for(const Result& result, const std::vector<NightValue>& condensed) {
    const Night added = Night::of(result.context);
    const auto later = std::upper_bound(nights.begin(), nights.end(), added.time,
                                        [](std::int64_t time, const Night& night) { return time < night.time; });
    const auto place = static_cast<std::size_t>(later - nights.begin());
    std::vector<std::size_t> own(condensed.size());
    std::transform(condensed.begin(), condensed.end(), own.begin(),
                   [](const NightValue& value) { return value.track; });
    for (std::size_t night = place; night-- > 0 && nights[night].time == added.time;) {
        if (nights[night].commit == added.commit && nights[night].cpu == added.cpu && values(night, own).empty()) {
            return night;
        }
    }
    SqlStatement insert(connection_, "INSERT INTO stored_night VALUES (NULL, ?, ?, ?, ?, ?, ?)");
    insert.with(machine, added.commit, added.time, added.cpu, added.kernel, added.privilege);
    night_ids_.insert(night_ids_.begin() + (later - nights.begin()), insert.insert());
    nights.insert(later, added);
    night_places_.clear();
    forget_nightly_log();
    const auto move_up = [&](std::size_t& night) { night += night >= place ? 1 : 0; };
    if (pin) {
        move_up(*pin);
    }
    for (std::optional<std::size_t>& night : cleared) {
        if (night) {
            move_up(*night);
        }
    }
    for (Acceptance& acceptance : acceptances) {
        move_up(acceptance.night);
    }
    for (auto& entry : own_pins) {
        move_up(entry.second);
    }
    if (changed_) {
        move_up(changed_->first);
        move_up(changed_->second);
    }
    return place;
}

void StoredTimeline::mark_changed(std::size_t first, std::size_t last) {
    changed_ = changed_ ? std::pair(std::min(changed_->first, first), std::max(changed_->second, last))
                        : std::pair(first, last);
}

void StoredTimeline::settle() {
    for (std::size_t track = 0; track < saved_tracks_.size(); ++track) {
        const MetricInfo& now = tracks()[track].info;
        if (now.better != saved_tracks_[track].info.better || now.exact != saved_tracks_[track].info.exact) {
            mark_changed(0, nights.size() - 1);
        }
        if (tracks()[track] != saved_tracks_[track]) {
            save_track(track);
        }
    }
    if (const auto changed = std::exchange(changed_, std::nullopt)) {
        replay_nights(*this, all_tracks(), changed->first, changed->second,
                      std::bind_front(&StoredTimeline::replace_episodes, this));
    }
}

void StoredTimeline::save_track(std::size_t track) {
    const Track& now = tracks()[track];
    const MetricInfo& info = now.info;
    const bool known = track < track_ids_.size();
    replace_track_.with(known ? std::optional(track_ids_[track]) : std::nullopt, machine, now.key.benchmark,
                        labels_to_json(now.key.labels), now.metric, info.unit, name_of(info.better), info.gated,
                        info.exact, info.share, info.formula, now.method, now.first_time, now.last_time, now.caveat,
                        info.part ? info.part->name : std::string(),
                        info.part ? name_of(info.part->kind) : std::string_view(""));
    const std::int64_t id = replace_track_.insert();
    if (known) {
        saved_tracks_[track] = now;
    } else {
        track_ids_.push_back(id);
        saved_tracks_.push_back(now);
    }
}

void StoredTimeline::replace_episodes(std::size_t night, const std::vector<Episode>& stale,
                                      const std::vector<Episode>& open) {
    for (const Episode& episode : stale) {
        delete_episodes_.with(night_ids_[night], track_ids_[episode.track]).run();
    }
    for (const Episode& episode : open) {
        insert_episode_.with(night_ids_[night], track_ids_[episode.track], episode.lowest, episode.highest,
                             episode.level.centre, episode.level.noise, episode.level.linear,
                             night_ids_[episode.since]);
        insert_episode_.run();
    }
}

} // namespace pmubench
