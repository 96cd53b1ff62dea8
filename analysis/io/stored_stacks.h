#pragma once

#include "analysis/base/json_reader.h"
#include "analysis/base/json_writer.h"
#include "analysis/model/call_stacks.h"

// The field `stacks` of a series in the result file.
namespace pmubench {

void write_stored_stacks(JsonWriter& json, const CallStacks& stacks);
CallStacks read_stored_stacks(const JsonValue& object);

} // namespace pmubench
