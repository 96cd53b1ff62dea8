#pragma once

#include "analysis/bisect/bisection.h"
#include "collector/engine/request.h"

namespace pmubench {

// A search's progress, kept in the cache under its commits, its suite and its options.
class SavedSearch {
  public:
    enum class Use : std::uint8_t { none, unfinished, any }; // of what an earlier invocation left

    SavedSearch(Request request, Use use);

    bool is_resumed() const { return is_resumed_; }
    // The request, made to keep the progress of its first comparison here too.
    const Request& request() const { return request_; }
    BisectState state() const;

    void save(const BisectState& state) const;
    void finish(const BisectState& state) const;
    void copy_first_result(const std::string& path) const;

  private:
    Request request_;
    CacheEntry entry_;
    std::string state_file_, finished_mark_;
    bool is_resumed_ = false;
};

} // namespace pmubench
