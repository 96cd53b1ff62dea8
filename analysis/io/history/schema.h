#pragma once

#include <span>
#include <string_view>

namespace pmubench {

// The scripts that lead from an empty file to each version of the schema in turn. Their number is the version that
// this program writes. A released script never changes: a change to the schema is a new one at the end.
std::span<const std::string_view> history_migrations();

} // namespace pmubench
