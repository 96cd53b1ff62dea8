#pragma once

#include "analysis/base/json_writer.h"
#include "analysis/model/result.h"

// What every JSON report has around its rows.
namespace pmubench {

void begin_json_report(JsonWriter& json, std::string_view kind);
void end_json_report(JsonWriter& json, const std::vector<Note>& notes);

// Empty text is unknown, and so null.
std::optional<std::string_view> unless_empty(std::string_view text);

} // namespace pmubench
