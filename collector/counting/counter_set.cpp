#include "collector/counting/counter_set.h"

namespace pmubench {

CounterSet::CounterSet(Kernel& kernel, const CounterPlan& plan, pid_t task, Start start) : kernel_(kernel) {
    for (const CounterGroup& group : plan) {
        int leader = -1;
        for (perf_event_attr attr : group.members) {
            // Members follow their leader, and only a leader may be pinned or exclusive.
            const bool leads = leader < 0;
            attr.disabled = leads;
            attr.enable_on_exec = leads && start == Start::on_exec;
            attr.pinned = leads && (group.pinned || attr.pinned != 0);
            attr.exclusive = leads && attr.exclusive != 0;
            attr.inherit = 1;
            attr.read_format = count_format;
            const int descriptor = kernel.open(attr, task, -1, leader);
            if (descriptor < 0) {
                error_ = -descriptor;
                return;
            }
            descriptors_.push_back(descriptor);
            if (leads) {
                leader = descriptor;
                leaders_.push_back(descriptor);
            }
        }
    }
}

// Members go first: without their leader they would become groups of their own, and be scheduled.
CounterSet::~CounterSet() {
    for (std::size_t index = descriptors_.size(); index-- > 0;) {
        kernel_.close(descriptors_[index]);
    }
}

void CounterSet::set_enabled(bool enabled) {
    for (const int leader : leaders_) {
        kernel_.set_enabled(leader, enabled);
    }
}

std::vector<Count> CounterSet::read() const {
    std::vector<Count> counts;
    counts.reserve(descriptors_.size());
    for (const int descriptor : descriptors_) {
        counts.push_back(kernel_.read(descriptor));
    }
    return counts;
}

} // namespace pmubench
