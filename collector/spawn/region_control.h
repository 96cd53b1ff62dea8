#pragma once

#include "analysis/base/descriptor.h"
#include "collector/spawn/launch.h"

#include <functional>

namespace pmubench {

// Our side of the protocol of `perf stat --control` for one execution: the program writes "enable" or "disable" on a
// line, and waits for "ack". Regions may nest and overlap; what lies in any of them is counted once.
class RegionControl {
  public:
    // `on_mark` hears the state after every mark, even if it is the same as before.
    RegionControl(const RegionPipes& pipes, std::function<void(bool inside)> on_mark);

    bool is_open() const { return control_ && acknowledge_; } // errno says why not
    int descriptor() const { return control_.get(); }
    void serve(); // what has arrived
    RegionTally tally() const;

  private:
    void obey(std::string_view command);

    Descriptor control_, acknowledge_;
    std::function<void(bool)> on_mark_;
    std::string line_;
    std::size_t depth_ = 0;
    Clock::time_point entered_at_;
    RegionTally tally_;
};

} // namespace pmubench
