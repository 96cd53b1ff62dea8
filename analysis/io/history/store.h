#pragma once

#include "analysis/history/listing.h"
#include "analysis/io/history/opening.h"
#include "analysis/io/history/stored_timeline.h"

namespace pmubench {

// The history database, for the length of one transaction: what is read is one consistent state, and of what is
// written nothing is kept unless `commit` succeeds. Writers wait for each other.
class HistoryStore {
  public:
    using Access = HistoryAccess;
    HistoryStore(const std::string& path, Access access);
    HistoryStore(const HistoryStore&) = delete;
    HistoryStore& operator=(const HistoryStore&) = delete;

    const std::string& path() const { return connection_.path(); }
    std::vector<std::string> machines() const { return stored_machines(connection_); }
    std::vector<StoredResult>
    list(bool removed = false) const; // oldest first; those that are removed, or else the others
    std::string document(std::int64_t id) const;
    Result result(std::int64_t id) const; // under the names that it was stored with
    StoredTimeline& timeline(const std::string& machine);

    // Whether its machine's newest night holds the very readings of this result, which is `as_stored`.
    bool is_newest(const Result& result);

    // Stores a result that names its machine, at the time `now` if it has none. Returns its place among the
    // machine's nights, or nothing when it was there already.
    std::optional<std::size_t> add(Result result, std::int64_t now);
    // The id of the stored result that `add` would take this one for, even if that is removed.
    std::optional<std::int64_t> find_twin(const Result& stored, std::optional<std::int64_t> time) const;
    // Stores a night of `nightly`. The result has its machine and its time, and only tonight's side.
    void add_paired(Result result, const PairedNight& night);

    // For the bisection of a finding; see `findings_of`.
    CulpritSearch search(std::int64_t id) const;
    void save(const CulpritSearch& search, const std::vector<NightFinding>& findings = {});
    void start_searches(const std::vector<NightFinding>& findings); // each from its `good`
    std::map<std::string, CommitFacts> commits() const;
    void describe_commit(const std::string& commit, const CommitFacts& facts);

    std::vector<Upkeep> upkeep() const; // oldest first
    // Lists the entry and carries it out; returns its id. Both end the life of what `timeline` has returned.
    std::int64_t apply(const Upkeep& entry, std::int64_t now);
    void undo(std::int64_t id, std::int64_t now);

    void commit();

  private:
    std::size_t insert(Result stored, const std::string& document, bool nightly);
    void settle();
    void follow(std::int64_t upkeep_id);
    void follow_renames(const std::vector<Upkeep>& log);

    SqlConnection connection_;
    std::map<std::string, StoredTimeline> timelines_;
};

// The result as the database would give it back: without derived columns, and with text that is valid UTF-8.
Result as_stored(const Result& result);

} // namespace pmubench
