#include "analysis/io/history/stored_timeline.h"

#include "analysis/io/history/labels_json.h"
#include "analysis/io/history/stored_pairs.h"
#include "analysis/io/history/stored_profiles.h"
#include "analysis/io/history/stored_upkeep.h"
#include "analysis/io/result_file.h"
#include "analysis/model/functions.h"
#include "analysis/model/metric_traits.h"
#include "analysis/stats/merge.h"

#include <algorithm>
#include <fmt/core.h>
#include <utility>

namespace pmubench {
namespace {

Result merged_parts(std::vector<Result> parts) {
    return parts.size() == 1 ? std::move(parts.front()) : merge(std::move(parts));
}

NightValue read_night_value(const SqlStatement& row, std::size_t track) {
    NightValue value{track, row.optional_real(1), row.optional_real(2), row.optional_real(3)};
    if (!row.is_null(4)) {
        value.n = static_cast<std::size_t>(row.integer(4));
    }
    return value;
}

} // namespace

std::vector<std::string> stored_machines(const SqlConnection& connection) {
    std::vector<std::string> names;
    for (SqlStatement rows(connection, "SELECT DISTINCT machine FROM results ORDER BY machine"); rows.next();) {
        names.push_back(rows.text(0));
    }
    return names;
}

StoredTimeline::StoredTimeline(const SqlConnection& connection, std::string name)
    : connection_(connection),
      select_values_(connection, "SELECT track, level, level_stddev, multiplex, n FROM stored_value "
                                 "WHERE night = ? AND track BETWEEN ? AND ? ORDER BY track"),
      select_episodes_(connection, "SELECT track, lowest, highest, centre, noise, linear, since FROM stored_episode "
                                   "WHERE night = ? AND track BETWEEN ? AND ? ORDER BY track, lowest"),
      replace_track_(connection,
                     "REPLACE INTO stored_track VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"),
      delete_episodes_(connection, "DELETE FROM stored_episode WHERE night = ? AND track = ?"),
      insert_episode_(connection, "INSERT INTO stored_episode VALUES (?, ?, ?, ?, ?, ?, ?, ?)") {
    machine = std::move(name);
    load_nights();
    load_pins();
    load_tracks();
    follow_pairs();
}

void StoredTimeline::load_nights() {
    SqlStatement rows(connection_,
                      "SELECT id, commit_id, time, cpu, kernel, privilege FROM stored_night n WHERE machine = ? "
                      "AND EXISTS (SELECT 1 FROM stored_result WHERE night = n.id AND NOT removed) ORDER BY time, id");
    for (rows.with(machine); rows.next();) {
        night_ids_.push_back(rows.integer(0));
        nights.push_back({rows.text(1), rows.integer(2), rows.text(3), rows.text(4), rows.text(5)});
    }
}

void StoredTimeline::load_pins() {
    upkeep_ = load_upkeep(connection_);
    annotations = annotations_of(upkeep_);
    acceptances.clear();
    own_pins.clear();
    pin.reset();
    for (Upkeep& entry : standing_pins(upkeep_, machine)) {
        const std::optional<std::size_t> night = find_night(entry.targets.front().night_id);
        if (!night || *night >= due_nights()) {
            continue;
        }
        if (entry.series.empty()) {
            pin = night;
            own_pins.clear();
        }
        for (const SeriesKey& key : entry.series) {
            own_pins[key] = *night;
        }
        std::ranges::sort(entry.series);
        acceptances.push_back({*night, std::move(entry.series), entry.text, entry.last_result});
    }
}

void StoredTimeline::load_tracks() {
    SqlStatement rows(
        connection_,
        "SELECT id, benchmark, labels, metric, unit, better, gated, exact, share, formula, "
        "method, first_time, last_time, caveat, part, part_kind FROM stored_track WHERE machine = ? ORDER BY id");
    for (rows.with(machine); rows.next();) {
        track_ids_.push_back(rows.integer(0));
        const Part part{rows.text(14), parse_part_kind(rows.text(15)).value_or(Part::Kind::service)};
        const std::string own = part.name.empty() ? rows.text(3) : std::string(part.own_name(rows.text(3)));
        MetricInfo info = describe_metric(own, rows.text(4));
        if (!part.name.empty()) {
            info = as_part(part, own, std::move(info));
        }
        info.better = parse_better(rows.text(5)).value_or(Better::neither);
        info.gated = rows.integer(6) != 0;
        info.exact = rows.integer(7) != 0;
        info.share = rows.integer(8) != 0;
        info.formula = rows.text(9);
        add_track({.key = {rows.text(1), labels_from_json(rows.text(2), connection_.path())},
                   .metric = rows.text(3),
                   .info = std::move(info),
                   .method = rows.text(10),
                   .caveat = rows.text(13),
                   .first_time = rows.integer(11),
                   .last_time = rows.integer(12)});
    }
}

std::optional<std::size_t> StoredTimeline::find_night(std::int64_t id) const {
    for (std::size_t night = night_places_.size(); night < night_ids_.size(); ++night) {
        night_places_.emplace(night_ids_[night], night);
    }
    const auto found = night_places_.find(id);
    return found == night_places_.end() ? std::nullopt : std::optional(found->second);
}

std::size_t StoredTimeline::night_of_id(std::int64_t id) const {
    const std::optional<std::size_t> night = find_night(id);
    if (!night) {
        throw connection_.altered();
    }
    return *night;
}

// The statement takes a night and a range of tracks, and gives rows that start with their track, in its order.
template <class Visit>
void StoredTimeline::visit_rows(SqlStatement& rows, std::size_t night, std::span<const std::size_t> wanted,
                                Visit visit) const {
    // Stepping over a few rows that are not wanted is cheaper than a new search.
    constexpr std::size_t longest_skip = 8;
    for (std::size_t first = 0, last = 0; first < wanted.size(); first = ++last) {
        while (last + 1 < wanted.size() && wanted[last + 1] - wanted[last] <= longest_skip) {
            ++last;
        }
        rows.with(night_ids_[night], track_ids_[wanted[first]], track_ids_[wanted[last]]);
        for (std::size_t i = first; rows.next();) {
            const std::int64_t id = rows.integer(0);
            while (i < last && track_ids_[wanted[i]] < id) {
                ++i;
            }
            if (track_ids_[wanted[i]] == id) {
                visit(rows, wanted[i]);
            }
        }
    }
}

std::vector<NightValue> StoredTimeline::values(std::size_t night, std::span<const std::size_t> wanted) const {
    std::vector<NightValue> found;
    found.reserve(wanted.size());
    visit_rows(select_values_, night, wanted,
               [&](const SqlStatement& row, std::size_t track) { found.push_back(read_night_value(row, track)); });
    return found;
}

std::vector<Episode> StoredTimeline::episodes(std::size_t night, std::span<const std::size_t> wanted) const {
    std::vector<Episode> open;
    visit_rows(select_episodes_, night, wanted, [&](const SqlStatement& row, std::size_t track) {
        open.push_back({.track = track,
                        .lowest = row.real(1),
                        .highest = row.real(2),
                        .level = {row.real(3), row.real(4), row.integer(5) != 0},
                        .since = night_of_id(row.integer(6))});
    });
    return open;
}

std::vector<Result> StoredTimeline::parts(std::size_t night, bool with_profiles) const {
    SqlStatement rows(connection_,
                      "SELECT r.id, d.json, r.nightly FROM stored_result r JOIN stored_document d ON d.result = r.id "
                      "WHERE r.night = ? AND NOT r.removed ORDER BY r.id");
    std::vector<Result> found;
    for (rows.with(night_ids_[night]); rows.next();) {
        found.push_back(parse_result(rows.text(1), fmt::format("{}, result {}", connection_.path(), rows.integer(0))));
        if (with_profiles && rows.integer(2) != 0) {
            load_profiles(connection_, rows.integer(0), found.back());
        }
        apply_renames(upkeep_, rows.integer(0), found.back());
    }
    if (found.empty()) {
        throw connection_.altered();
    }
    return found;
}

Result StoredTimeline::result(std::size_t night) const {
    return merged_parts(parts(night));
}

Result StoredTimeline::result_with_profiles(std::size_t night) const {
    return merged_parts(parts(night, true));
}

std::vector<PairedSeries> StoredTimeline::pairs(std::size_t night) const {
    return load_pairs(connection_, night_ids_[night]);
}

const NightlyLog& StoredTimeline::nightly_log() const {
    if (!nightly_log_) {
        nightly_log_ = load_nightly_log(connection_, machine, [&](std::int64_t id) { return night_of_id(id); });
    }
    return *nightly_log_;
}

void StoredTimeline::follow_pairs() {
    forget_nightly_log();
    cleared.assign(tracks().size(), std::nullopt);
    std::map<SeriesKey, std::size_t> nights_by_key;
    for (const auto& [key, marks] : nightly_log().series) {
        const auto last = std::find_if(marks.rbegin(), marks.rend(), [](const NightlyLog::Mark& mark) {
            return mark.night && mark.standing == Standing::clear;
        });
        if (last != marks.rend()) {
            nights_by_key.emplace(key, *last->night);
        }
    }
    for (std::size_t track = 0; track < tracks().size() && !nights_by_key.empty(); ++track) {
        if (const auto found = nights_by_key.find(program_key(tracks()[track].key)); found != nights_by_key.end()) {
            cleared[track] = found->second;
        }
    }
}

} // namespace pmubench
