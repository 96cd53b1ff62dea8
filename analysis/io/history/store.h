#pragma once

#include "analysis/history/listing.h"
#include "analysis/io/history/schema.h"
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
    std::vector<StoredResult> list() const; // oldest first
    std::string document(std::int64_t id) const;
    StoredTimeline& timeline(const std::string& machine);

    // Whether its machine's newest night holds the very readings of this result, which is `as_stored`.
    bool is_newest(const Result& result);

    // Stores a result that names its machine, at the time `now` if it has none. Returns its place among the
    // machine's nights, or nothing when it was there already.
    std::optional<std::size_t> add(Result result, std::int64_t now);
    void commit();

  private:
    SqlConnection connection_;
    std::map<std::string, StoredTimeline> timelines_;
};

// The result as the database would give it back: without derived columns, and with text that is valid UTF-8.
Result as_stored(const Result& result);

} // namespace pmubench
