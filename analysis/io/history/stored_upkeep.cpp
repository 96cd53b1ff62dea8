#include "analysis/io/history/stored_upkeep.h"

#include "analysis/base/text.h"
#include "analysis/io/history/labels_json.h"

namespace pmubench {

std::vector<Upkeep> load_upkeep(const SqlConnection& connection) {
    SqlStatement entries(connection,
                         "SELECT id, kind, subject, text, last_result, time, undone FROM stored_upkeep ORDER BY id");
    SqlStatement targets(connection, "SELECT r.id, n.id, n.machine, n.commit_id, n.time FROM stored_upkeep_result u "
                                     "JOIN stored_result r ON r.id = u.result JOIN stored_night n ON n.id = r.night "
                                     "WHERE u.upkeep = ? ORDER BY u.result");
    SqlStatement series(connection, "SELECT benchmark, labels FROM stored_upkeep_series WHERE upkeep = ?");
    std::vector<Upkeep> log;
    while (entries.next()) {
        const std::optional<Upkeep::Kind> kind = parse_upkeep_kind(entries.text(1));
        if (!kind) {
            throw connection.altered();
        }
        Upkeep& entry = log.emplace_back(Upkeep{.kind = *kind,
                                                .subject = entries.text(2),
                                                .text = entries.text(3),
                                                .id = entries.integer(0),
                                                .last_result = entries.integer(4),
                                                .time = entries.optional_integer(5),
                                                .undone = entries.optional_integer(6)});
        for (targets.with(entry.id); targets.next();) {
            entry.targets.push_back(
                {targets.integer(0), targets.integer(1), targets.text(2), targets.text(3), targets.integer(4)});
        }
        for (series.with(entry.id); series.next();) {
            entry.series.push_back({series.text(0), labels_from_json(series.text(1), connection.path())});
        }
    }
    return log;
}

std::int64_t save_upkeep(const SqlConnection& connection, const Upkeep& entry, std::int64_t now) {
    SqlStatement insert(connection, "INSERT INTO stored_upkeep VALUES "
                                    "(NULL, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM stored_result), ?, NULL)");
    const std::int64_t id =
        insert.with(name_of(entry.kind), valid_utf8(entry.subject), valid_utf8(entry.text), now).insert();
    SqlStatement targets(connection, "INSERT INTO stored_upkeep_result VALUES (?, ?)");
    for (const UpkeepTarget& target : entry.targets) {
        targets.with(id, target.result).run();
    }
    SqlStatement series(connection, "INSERT INTO stored_upkeep_series VALUES (?, ?, ?)");
    for (const SeriesKey& key : entry.series) {
        series.with(id, key.benchmark, labels_to_json(key.labels)).run();
    }
    return id;
}

} // namespace pmubench
