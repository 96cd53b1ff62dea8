#pragma once

#include <sys/types.h>

#include <vector>

namespace pmubench {

// Follows one execution with events of its own, as the sampler does.
class Observer {
  public:
    virtual ~Observer() = default;

    // The process exists and waits just before its exec: open events on it, with `inherit` and `enable_on_exec`.
    // An Error thrown here ends the process and is passed on.
    virtual void attach(pid_t process) = 0;
    // While it runs, `drain` is called whenever one of these is readable, and once more after it has ended.
    virtual std::vector<int> descriptors() const = 0;
    virtual void drain() = 0;
    // Its CPU time, with that of the children that it waited for.
    virtual void ended(double /*user_seconds*/, double /*system_seconds*/) {}
    // Only with --regions: the program waits at a mark. Nested marks repeat the state.
    virtual void set_in_region(bool /*inside*/) {}
};

} // namespace pmubench
