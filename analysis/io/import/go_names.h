#pragma once

#include "analysis/model/series_key.h"

#include <set>

namespace pmubench {

// Go ends a name with -N for its number of CPUs, except with one CPU; and a sub-benchmark's own name may end so too.
// The other names of a package tell which it is.
class GoNames {
  public:
    // Every name that has a result, before any is split.
    void add(const std::string& name) { names_.insert(name); }
    void settle();

    // Moves the number of CPUs, if the benchmark ends with one, to the label `procs`.
    void split(SeriesKey& key) const;
    // The same for a failure, which Go reports without that ending if it is in the first iteration.
    void split_failed(SeriesKey& key) const;

  private:
    bool is_own_name(const std::string& name) const;

    std::set<std::string, std::less<>> names_, stems_, procs_;
    bool has_one_cpu_ = false;
    std::string usual_procs_;
};

} // namespace pmubench
