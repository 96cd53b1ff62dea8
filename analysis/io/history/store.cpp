#include "analysis/io/history/store.h"

#include "analysis/history/digest.h"
#include "analysis/history/intake.h"
#include "analysis/io/history/stored_pairs.h"
#include "analysis/io/history/stored_profiles.h"
#include "analysis/io/history/stored_upkeep.h"
#include "analysis/io/result_file.h"
#include "analysis/stats/summary.h"

#include <algorithm>
#include <fmt/core.h>
#include <sstream>
#include <utility>

namespace pmubench {
namespace {

std::string document_of_result(const Result& result, bool one_line = false) {
    std::ostringstream out;
    write_result(out, result, one_line);
    return std::move(out).str();
}

} // namespace

Result as_stored(const Result& result) {
    return parse_result(document_of_result(result), "the result");
}

HistoryStore::HistoryStore(const std::string& path, Access access) : connection_(open_history(path, access)) {
    // A writer takes its lock at once. One that read first could deadlock with another, and would fail without waiting.
    connection_.execute(access == Access::read ? "PRAGMA query_only = ON; BEGIN" : "BEGIN IMMEDIATE");
}

std::vector<StoredResult> HistoryStore::list(bool removed) const {
    SqlStatement rows(connection_, "SELECT r.id, night, machine, commit_id, kernel, host, time, benchmarks, failed, "
                                   "night IN (SELECT night FROM stored_pin), nightly FROM stored_result r "
                                   "JOIN stored_night n ON n.id = night WHERE removed = ? ORDER BY time, night, r.id");
    rows.with(removed);
    std::vector<StoredResult> results;
    while (rows.next()) {
        results.push_back({rows.integer(0), rows.integer(1), rows.text(2), rows.text(3), rows.text(4), rows.text(5),
                           rows.integer(6), static_cast<std::size_t>(rows.integer(7)),
                           static_cast<std::size_t>(rows.integer(8)), rows.integer(9) != 0, rows.integer(10) != 0});
    }
    return results;
}

std::string HistoryStore::document(std::int64_t id) const {
    SqlStatement row(connection_, "SELECT json FROM stored_document WHERE result = ?");
    if (!row.with(id).next()) {
        throw Error(fmt::format("{}: there is no result {}", path(), id));
    }
    return row.text(0);
}

Result HistoryStore::result(std::int64_t id) const {
    Result whole = parse_result(document(id), path());
    load_profiles(connection_, id, whole);
    return whole;
}

StoredTimeline& HistoryStore::timeline(const std::string& machine) {
    return timelines_.try_emplace(machine, connection_, machine).first->second;
}

bool HistoryStore::is_newest(const Result& result) {
    const StoredTimeline& own = timeline(result.context.machine);
    // `add` may have been told another commit than the file has, but not for a table.
    const std::string& commit = result.context.commit;
    const std::size_t due = own.due_nights();
    if (due == 0 ||
        (result.context.source == sources::table && !commit.empty() && commit != own.nights[due - 1].commit)) {
        return false;
    }
    SqlStatement row(connection_, "SELECT id FROM stored_result WHERE night = ? AND digest = ? AND NOT removed");
    return row.with(own.night_id(due - 1), digest_of(result)).next();
}

std::optional<std::size_t> HistoryStore::add(Result result, std::int64_t now) {
    // The figures are taken from the document as it reads back, so the two always agree.
    const std::optional<std::int64_t> own_time = std::exchange(result.context.time, result.context.time.value_or(now));
    const std::string document = document_of_result(result);
    result = parse_result(document, "the result");
    if (find_twin(result, own_time)) {
        return std::nullopt;
    }
    return insert(std::move(result), document, false);
}

std::optional<std::int64_t> HistoryStore::find_twin(const Result& stored, std::optional<std::int64_t> time) const {
    // CROSS JOIN makes the search start from the digest. A result without a time is the same at any.
    SqlStatement twin(connection_, "SELECT r.id FROM stored_result r CROSS JOIN stored_night n ON n.id = r.night "
                                   "WHERE r.digest = ? AND n.machine = ? AND n.commit_id = ? "
                                   "AND n.time = coalesce(?, n.time)");
    return twin.with(digest_of(stored), stored.context.machine, stored.context.commit, time).first_integer();
}

std::size_t HistoryStore::insert(Result stored, const std::string& document, bool nightly) {
    const std::int64_t digest = digest_of(stored);
    const auto benchmarks = std::ranges::count(stored.series, false, &Series::is_only_profile);
    const auto failed = std::ranges::count_if(stored.series, has_failed);
    stored = followed_figures(std::move(stored));

    StoredTimeline& nights = timeline(stored.context.machine);
    const std::size_t night = nights.add(stored);
    SqlStatement row(connection_, "INSERT INTO stored_result VALUES (NULL, ?, ?, ?, ?, ?, 0, ?)");
    const std::int64_t id =
        row.with(nights.night_id(night), digest, stored.context.host, benchmarks, failed, nightly).insert();
    SqlStatement(connection_, "INSERT INTO stored_document VALUES (?, ?)").with(id, document).run();
    return night;
}

void HistoryStore::add_paired(Result result, const PairedNight& night) {
    Result profiles{.metrics = result.metrics};
    for (Series& series : result.series) {
        profiles.series.push_back({.key = series.key, .profile = std::exchange(series.profile, {})});
    }
    result.listing.clear();
    const std::string document = document_of_result(result, true);
    result = parse_result(document, "the result");
    const std::string machine = result.context.machine;
    insert(std::move(result), document, true);
    const std::int64_t id = SqlStatement(connection_, "SELECT max(id) FROM stored_result").first_integer().value_or(0);
    save_paired_night(connection_, id, night);
    save_profiles(connection_, id, profiles);
    timeline(machine).follow_pairs();
}

CulpritSearch HistoryStore::search(std::int64_t id) const {
    return load_search(connection_, id);
}

void HistoryStore::save(const CulpritSearch& search, const std::vector<NightFinding>& findings) {
    save_search(connection_, search);
    for (const NightFinding& finding : findings) {
        save_culprits(connection_, finding);
    }
    for (auto& entry : timelines_) {
        entry.second.forget_nightly_log();
    }
}

void HistoryStore::start_searches(const std::vector<NightFinding>& findings) {
    save_new_searches(connection_, findings);
    for (auto& entry : timelines_) {
        entry.second.forget_nightly_log();
    }
}

std::map<std::string, CommitFacts> HistoryStore::commits() const {
    return load_commit_facts(connection_);
}

void HistoryStore::describe_commit(const std::string& commit, const CommitFacts& facts) {
    save_commit_facts(connection_, commit, facts);
}

std::vector<Upkeep> HistoryStore::upkeep() const {
    return load_upkeep(connection_);
}

std::int64_t HistoryStore::apply(const Upkeep& entry, std::int64_t now) {
    const std::int64_t id = save_upkeep(connection_, entry, now);
    follow(id);
    return id;
}

void HistoryStore::undo(std::int64_t id, std::int64_t now) {
    SqlStatement(connection_, "UPDATE stored_upkeep SET undone = ? WHERE id = ?").with(now, id).run();
    follow(id);
}

// Brings the tables in line with the list of upkeep, of which this entry is new or newly undone.
void HistoryStore::follow(std::int64_t upkeep_id) {
    settle();
    timelines_.clear();
    const std::vector<Upkeep> log = upkeep();
    const auto entry = std::ranges::find(log, upkeep_id, &Upkeep::id);
    if (entry == log.end()) {
        throw Error(fmt::format("{}: there is no upkeep {}", path(), upkeep_id));
    }
    if (entry->kind == Upkeep::Kind::rename) {
        follow_renames(log);
    }
    const bool removes = entry->kind == Upkeep::Kind::remove || entry->kind == Upkeep::Kind::restore;
    std::map<std::string, std::set<std::int64_t>> nights;
    SqlStatement mark(connection_, "UPDATE stored_result SET removed = ? WHERE id = ?");
    for (const UpkeepTarget& target : entry->targets) {
        nights[target.machine].insert(target.night_id);
        mark.with(is_removed(log, target.result), target.result).run();
    }
    for (const auto& [machine, ids] : nights) {
        if (removes) {
            timeline(machine).follow_removals(ids);
        }
        timeline(machine).follow_pins();
    }
}

void HistoryStore::follow_renames(const std::vector<Upkeep>& log) {
    const auto is_concerned = [&](const std::string& name) {
        return std::ranges::any_of(log, [&](const Upkeep& entry) {
            const bool is_new_name = entry.subject.ends_with('/') ? name.starts_with(entry.text) : name == entry.text;
            return entry.kind == Upkeep::Kind::rename && (is_new_name || entry.renamed(name) != name);
        });
    };
    SqlStatement pairs(connection_, "SELECT id, result, measured_as, benchmark FROM stored_pair");
    SqlStatement rename(connection_, "UPDATE stored_pair SET benchmark = ? WHERE id = ?");
    while (pairs.next()) {
        if (const std::string name = name_now(log, pairs.integer(1), pairs.text(2)); name != pairs.text(3)) {
            rename.with(name, pairs.integer(0)).run();
        }
    }
    for (const std::string& machine : machines()) {
        StoredTimeline& own = timeline(machine);
        for (std::size_t night = 0; night < own.nights.size(); ++night) {
            own.restate_night(night, is_concerned);
        }
        own.follow_pins();
    }
}

void HistoryStore::settle() {
    for (auto& entry : timelines_) {
        entry.second.settle();
    }
}

void HistoryStore::commit() {
    settle();
    connection_.execute("COMMIT");
}

} // namespace pmubench
