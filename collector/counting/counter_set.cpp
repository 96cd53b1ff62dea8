#include "collector/counting/counter_set.h"

#include <cerrno>

namespace pmubench {

CounterSet::CounterSet(Kernel& kernel, const CounterPlan& plan, pid_t task, Start start) : kernel_(kernel) {
    for (const CounterGroup& group : plan) {
        if (group.targets.empty()) {
            error_ = open(group, {.task = task}, start);
        }
        for (auto target = group.targets.begin(); error_ == 0 && target != group.targets.end(); ++target) {
            const int error = open(group, *target, start);
            error_ = error == ESRCH ? 0 : error; // a thread that has ended counts nothing
        }
        if (error_ != 0) {
            return;
        }
        events_ += group.members.size();
    }
}

int CounterSet::open(const CounterGroup& group, const Target& target, Start start) {
    int leader = -1;
    std::size_t event = events_;
    for (perf_event_attr attr : group.members) {
        // Members follow their leader, and only a leader may be pinned or exclusive.
        const bool leads = leader < 0;
        attr.disabled = leads;
        attr.enable_on_exec = leads && start == Start::on_exec;
        attr.pinned = leads && (group.pinned || attr.pinned != 0);
        attr.exclusive = leads && attr.exclusive != 0;
        attr.inherit = target.inherit;
        attr.read_format = count_format;
        const int descriptor = kernel_.open(attr, target, leader);
        if (descriptor < 0) {
            return -descriptor;
        }
        counters_.push_back({descriptor, event++, leads});
        leader = leads ? descriptor : leader;
    }
    return 0;
}

// Members go first: without their leader they would become groups of their own, and be scheduled.
CounterSet::~CounterSet() {
    for (std::size_t index = counters_.size(); index-- > 0;) {
        kernel_.close(counters_[index].descriptor);
    }
}

void CounterSet::set_enabled(bool enabled) {
    for (const Counter& counter : counters_) {
        if (counter.leads) {
            kernel_.set_enabled(counter.descriptor, enabled);
        }
    }
}

std::vector<Count> CounterSet::read() const {
    std::vector<Count> counts(events_);
    for (const Counter& counter : counters_) {
        counts.at(counter.event) += kernel_.read(counter.descriptor);
    }
    return counts;
}

} // namespace pmubench
