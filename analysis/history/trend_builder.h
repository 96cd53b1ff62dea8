#pragma once

#include "analysis/history/check.h"
#include "analysis/history/paired_levels.h"
#include "analysis/history/trend.h"

namespace pmubench {

// Which of a machine's nights a trend covers.
struct TrendRange {
    std::optional<std::int64_t> since;
    std::optional<std::size_t> last;
};

// Finds the changes of level in the history of each machine.
class TrendBuilder {
  public:
    // Of the gate, only the thresholds, the minimum changes and the selection count.
    TrendBuilder(const GateOptions& gate, const HistoryView& view, const TrendRange& range, bool several_machines)
        : gate_(gate), view_(view), range_(range), several_machines_(several_machines) {}

    void add(const Timeline& stored);
    Trend finish() &&;

  private:
    std::size_t first_night(const Timeline& timeline) const;
    std::vector<TrendRow> read_rows(const Timeline& timeline, const std::vector<std::size_t>& tracks,
                                    PairedLevels& levels);

    const GateOptions& gate_;
    const HistoryView& view_;
    TrendRange range_;
    bool several_machines_;
    bool any_included_ = false;
    Result known_; // the metrics of all machines, for checking the names that the user gave
    Trend trend_;
};

} // namespace pmubench
