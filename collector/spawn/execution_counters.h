#pragma once

#include "collector/spawn/launch.h"

namespace pmubench {

// All that is counted during one execution: the command, and the launch's other targets.
class ExecutionCounters {
  public:
    ExecutionCounters(Kernel& kernel, const Launch& launch, const CounterPlan& plan)
        : kernel_(kernel), launch_(launch), plan_(plan) {}

    // Just before the exec of this process, or with 0 of the caller's next child. False, with errno set, on failure.
    bool open(pid_t command) {
        const bool whole = !launch_.regions.in_use();
        own_.emplace(kernel_, plan_, command, whole ? CounterSet::Start::on_exec : CounterSet::Start::on_request);
        others_.emplace(kernel_, launch_.other_plan);
        others_->set_enabled(whole);
        errno = own_->error() != 0 ? own_->error() : others_->error();
        return errno == 0;
    }

    void set_enabled(bool enabled) {
        others_->set_enabled(enabled);
        own_->set_enabled(enabled);
    }

    void read_into(Execution& execution) const {
        execution.other_counts = others_->read();
        execution.counts = own_->read();
    }

  private:
    Kernel& kernel_;
    const Launch& launch_;
    const CounterPlan& plan_;
    std::optional<CounterSet> own_, others_;
};

} // namespace pmubench
