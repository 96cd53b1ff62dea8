#include "analysis/io/history/store.h"

#include "analysis/history/digest.h"
#include "analysis/history/intake.h"
#include "analysis/io/result_file.h"
#include "analysis/stats/summary.h"

#include <algorithm>
#include <fmt/core.h>
#include <sstream>
#include <utility>

namespace pmubench {
namespace {

std::string document_of_result(const Result& result) {
    std::ostringstream out;
    write_result(out, result);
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

std::vector<StoredResult> HistoryStore::list() const {
    SqlStatement rows(connection_, "SELECT id, night, machine, commit_id, kernel, host, unix_time, benchmarks, failed, "
                                   "pinned FROM results ORDER BY unix_time, night, id");
    std::vector<StoredResult> results;
    while (rows.next()) {
        results.push_back({rows.integer(0), rows.integer(1), rows.text(2), rows.text(3), rows.text(4), rows.text(5),
                           rows.integer(6), static_cast<std::size_t>(rows.integer(7)),
                           static_cast<std::size_t>(rows.integer(8)), rows.integer(9) != 0});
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
    SqlStatement row(connection_, "SELECT id FROM stored_result WHERE night = ? AND digest = ?");
    return row.with(own.night_id(due - 1), digest_of(result)).next();
}

std::optional<std::size_t> HistoryStore::add(Result result, std::int64_t now) {
    // The figures are taken from the document as it reads back, so the two always agree.
    const std::optional<std::int64_t> own_time = std::exchange(result.context.time, result.context.time.value_or(now));
    const std::string document = document_of_result(result);
    result = parse_result(document, "the result");
    const std::int64_t digest = digest_of(result);
    // CROSS JOIN makes the search start from the digest. A result without a time is the same at any.
    SqlStatement twin(connection_, "SELECT r.id FROM stored_result r CROSS JOIN stored_night n ON n.id = r.night "
                                   "WHERE r.digest = ? AND n.machine = ? AND n.commit_id = ? "
                                   "AND n.time = coalesce(?, n.time)");
    if (twin.with(digest, result.context.machine, result.context.commit, own_time).first_integer()) {
        return std::nullopt;
    }
    const auto benchmarks = std::ranges::count(result.series, false, &Series::is_only_profile);
    const auto failed = std::ranges::count_if(result.series, has_failed);
    result = followed_figures(std::move(result));

    StoredTimeline& nights = timeline(result.context.machine);
    const std::size_t night = nights.add(result);
    SqlStatement insert(connection_, "INSERT INTO stored_result VALUES (NULL, ?, ?, ?, ?, ?)");
    const std::int64_t id =
        insert.with(nights.night_id(night), digest, result.context.host, benchmarks, failed).insert();
    SqlStatement(connection_, "INSERT INTO stored_document VALUES (?, ?)").with(id, document).run();
    return night;
}

void HistoryStore::commit() {
    for (auto& entry : timelines_) {
        entry.second.settle();
    }
    connection_.execute("COMMIT");
}

} // namespace pmubench
