#pragma once

#include "analysis/model/result.h"

// A loop is a `ProfiledFunction` with a depth.
namespace pmubench {

// Keys of the details of its runs. The first holds the head of the loop around it. The others are hashes by which it
// is known again when its line has moved: of its operations, and of its place among the loops of its function.
inline constexpr const char* outer_loop_detail = "outer-loop";
inline constexpr const char* loop_code_detail = "loop-code";
inline constexpr const char* loop_place_detail = "loop-place";

// Of one of the `FlatSeries`; nothing unless it is a loop.
std::optional<int> loop_depth_of(const Series& flat);

} // namespace pmubench
