#include "analysis/report/data/json_report.h"

namespace pmubench {

constexpr int json_report_version = 1;

std::optional<std::string_view> unless_empty(std::string_view text) {
    return text.empty() ? std::nullopt : std::optional(text);
}

void begin_json_report(JsonWriter& json, std::string_view kind) {
    json.begin_object().field("report", kind).field("version", json_report_version);
}

void end_json_report(JsonWriter& json, const std::vector<Note>& notes) {
    json.key("notes").begin_array();
    for (const Note& note : notes) {
        json.begin_object().field("code", note.code.text()).field("message", note.message);
        json.field("benchmark", unless_empty(note.benchmark)).key("labels").object(note.labels);
        json.field("metric", unless_empty(note.metric)).end();
    }
    json.end().end();
}

} // namespace pmubench
