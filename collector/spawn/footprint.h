#pragma once

#include <sys/types.h>

#include <functional>

namespace pmubench {

// The kernel starts a command's `max-rss` from the peak of the process whose memory it shared. These keep that
// peak near the megabyte that the smallest program needs anyway.

// fork, for a child that never calls libpfm4, whose tables are over a megabyte that the loader has written to.
pid_t fork_small();

class Footprint {
  public:
    // The slow part of the first `keep_small`, for a process that has time for it earlier.
    void prepare();
    // At first, and whenever the process has grown, lets go of all code and constants and forgets the peak. It grows
    // mostly when a library first calls a function, and the loader pages in the symbols of every other. `rehearse`
    // does what is about to be timed, which brings back the pages that are really needed.
    void keep_small(const std::function<void()>& rehearse);

  private:
    bool is_prepared_ = false;
    long small_kib_ = 0;
};

} // namespace pmubench
