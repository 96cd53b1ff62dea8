#pragma once

#include "analysis/derive/formula.h"
#include "events/selection.h"

#include <set>

// Which of the selected events are counted together.
namespace pmubench {

// The event that a formula means by this name, as Series::find will decide it.
std::optional<std::size_t> selected_event(const EventSelection& selection, std::string_view name);

// Unless it has only one member, or is there already.
void add_group(EventSelection& selection, EventGroup group);

// Intel's events that read the PERF_METRICS register and are in no strict group yet, and the event that must lead them.
EventGroup leaderless_perf_metrics(const EventSelection& selection);
std::optional<std::size_t> selected_slots(const EventSelection& selection);

// Groups the counters that each metric reads, at any remove, so that a ratio is of one stretch of the run.
class InputGrouper {
  public:
    explicit InputGrouper(EventSelection& selection) : selection_(selection) {}
    // After the metrics that it reads.
    void add(const Formula& formula, bool is_grouped);

  private:
    EventSelection& selection_;
    std::map<std::string, std::set<std::size_t>> counters_;
};

} // namespace pmubench
