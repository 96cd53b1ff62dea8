#pragma once

#include <sched.h>

#include <string_view>
#include <vector>

namespace pmubench {

class CpuSet {
  public:
    // "0,2-3", as taskset and sysfs write it. Anything else is an error.
    static CpuSet parse(std::string_view list);
    static CpuSet of_this_thread();

    bool empty() const { return CPU_COUNT_S(sizeof sets_, sets_) == 0; }
    std::vector<int> numbers() const;
    // Confines the calling thread. False, with errno set, when it may use none of them.
    bool apply() const { return sched_setaffinity(0, sizeof sets_, sets_) == 0; }

  private:
    static constexpr int most_cpus = 8192; // the kernel's own limit
    cpu_set_t sets_[most_cpus / CPU_SETSIZE] = {};
};

} // namespace pmubench
