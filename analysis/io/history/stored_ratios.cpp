#include "analysis/io/history/labels_json.h"
#include "analysis/io/history/stored_timeline.h"

namespace pmubench {

void StoredTimeline::visit_ratios(const std::string& first, const std::string& last,
                                  const std::function<void(const StoredRatios&)>& visit) const {
    SqlStatement series(connection_, "SELECT p.id, benchmark, labels, reference FROM stored_result r "
                                     "CROSS JOIN stored_pair p ON p.result = r.id "
                                     "WHERE r.night = ? AND NOT r.removed AND benchmark BETWEEN ? AND ?");
    SqlStatement rows(connection_, "SELECT metric, ratio, low, high FROM stored_ratio WHERE pair = ? AND ratio > 0");
    std::map<std::string, Labels> parsed;
    StoredRatios pair;
    for (const std::size_t due = due_nights(); pair.night < due; ++pair.night) {
        for (series.with(night_ids_[pair.night], first, last); series.next();) {
            const auto [labels, is_new] = parsed.try_emplace(series.text(2));
            if (is_new) {
                labels->second = labels_from_json(labels->first, connection_.path());
            }
            pair.key = {series.text(1), labels->second};
            pair.reference = series.text(3);
            pair.ratios.clear();
            for (rows.with(series.integer(0)); rows.next();) {
                pair.ratios.push_back({rows.text(0), rows.real(1), rows.optional_real(2), rows.optional_real(3)});
            }
            visit(pair);
        }
    }
}

} // namespace pmubench
