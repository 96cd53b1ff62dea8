#pragma once

#include "analysis/model/result.h"

namespace pmubench {

// The key of Context::details that says which parts of a suite a result holds, as "2/4" or "1,3/4".
inline constexpr const char* shard_detail = "shard";

// Records which shards the merged parts hold, and notes any that are missing.
void join_shards(const std::vector<Result>& parts, Result& merged);

} // namespace pmubench
