#pragma once

#include "analysis/io/history/sqlite.h"
#include "analysis/model/result.h"

// The profiles of a night of `nightly`: the mean cost of each larger function, with each name stored once.
namespace pmubench {

// Due after `save_paired_night`.
void save_profiles(const SqlConnection& connection, std::int64_t id, const Result& result);
// Into the result as its document has it.
void load_profiles(const SqlConnection& connection, std::int64_t id, Result& result);

} // namespace pmubench
