#pragma once

#include "analysis/history/timeline.h"
#include "analysis/io/history/sqlite.h"
#include "analysis/io/history/stored_ratios.h"

#include <functional>
#include <set>

namespace pmubench {

std::vector<std::string> stored_machines(const SqlConnection& connection);

// One machine's part of the database. It is used within a transaction, and must not outlive the connection.
class StoredTimeline : public Timeline {
  public:
    StoredTimeline(const SqlConnection& connection, std::string name);

    std::vector<NightValue> values(std::size_t night, std::span<const std::size_t> wanted) const override;
    std::vector<Episode> episodes(std::size_t night, std::span<const std::size_t> wanted) const override;
    Result result(std::size_t night) const override;
    std::vector<PairedSeries> pairs(std::size_t night) const override;
    const NightlyLog& nightly_log() const override;
    // With the profiles that `nightly` keeps apart, and that are not judged.
    Result result_with_profiles(std::size_t night) const;
    // Of the benchmarks whose names lie from `first` to `last`, in each night that is due, oldest first.
    void visit_ratios(const std::string& first, const std::string& last,
                      const std::function<void(const StoredRatios&)>& visit) const;

    std::int64_t night_id(std::size_t night) const { return night_ids_[night]; }
    std::size_t night_of_id(std::int64_t id) const;

    // Stores the followed figures of a result that has a time. Returns the night that it is in.
    std::size_t add(const Result& result);
    void forget_nightly_log() { nightly_log_.reset(); }
    // Brings the tracks and the episodes in line with what was changed. Due before the transaction is committed.
    void settle();
    // Works out what is judged of every night anew, from the stored results.
    void restate();
    // The same for one night, and if they are told apart, for some benchmarks alone.
    void restate_night(std::size_t night, const std::function<bool(const std::string&)>& is_concerned = {});
    // For a timeline that was loaded after results of these nights were removed or restored.
    void follow_removals(const std::set<std::int64_t>& night_ids);
    void follow_pins();
    void follow_pairs();

  private:
    std::optional<std::size_t> find_night(std::int64_t id) const;
    void load_nights();
    void load_pins();
    void load_tracks();
    std::vector<Result> parts(std::size_t night, bool with_profiles = false) const;
    template <class Visit>
    void visit_rows(SqlStatement& rows, std::size_t night, std::span<const std::size_t> wanted, Visit visit) const;
    std::vector<NightValue> condense_result(const Result& result, std::int64_t time);
    void save_values(std::size_t night, const std::vector<NightValue>& condensed);
    std::size_t night_for(const Result& result, const std::vector<NightValue>& condensed);
    void mark_changed(std::size_t first, std::size_t last);
    void save_track(std::size_t track);
    void replace_episodes(std::size_t night, const std::vector<Episode>& stale, const std::vector<Episode>& open);

    const SqlConnection& connection_;
    mutable SqlStatement select_values_, select_episodes_;
    SqlStatement replace_track_, delete_episodes_, insert_episode_;
    std::vector<std::int64_t> night_ids_, track_ids_;
    mutable std::map<std::int64_t, std::size_t> night_places_; // built when needed, as adding a night moves others
    std::vector<Track> saved_tracks_; // as the database has them; empty until something is added
    std::optional<std::pair<std::size_t, std::size_t>> changed_;
    std::vector<Upkeep> upkeep_;
    mutable std::optional<NightlyLog> nightly_log_;
};

} // namespace pmubench
