#pragma once

#include "analysis/model/result.h"

#include <deque>

// Files, histories and the rows of reports are flat: there, a function is a series of its own, with its program's key
// and the labels `function`, `module` and `line`.
namespace pmubench {

inline constexpr const char* hash_detail = "hash"; // of a program's code, or a function's
inline constexpr const char* loop_depth_detail = "loop-depth";

SeriesKey function_key(SeriesKey program, const Site& site);
SeriesKey program_key(SeriesKey key);

// Each series of a result, followed by its functions. It points into the result, which must outlive it.
class FlatSeries : public std::vector<std::reference_wrapper<const Series>> {
  public:
    FlatSeries() = default;
    explicit FlatSeries(const Result& result);

  private:
    std::shared_ptr<std::deque<Series>> functions_ = std::make_shared<std::deque<Series>>();
};

// The reverse, for what was read from a flat source: moves the functions into the profiles of their programs.
void nest_functions(Result& result);

} // namespace pmubench
