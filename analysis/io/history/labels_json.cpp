#include "analysis/io/history/labels_json.h"

#include "analysis/base/json_reader.h"
#include "analysis/base/json_writer.h"
#include "analysis/base/text.h"

#include <sstream>

namespace pmubench {

std::string labels_to_json(const Labels& labels) {
    std::ostringstream out;
    JsonWriter(out, 0).object(labels);
    return std::string(trim(out.str()));
}

Labels labels_from_json(const std::string& text, const std::string& file) {
    Labels labels;
    read_json(text, file, [&](const JsonValue& object) {
        object.for_each_field([&](std::string_view key, const JsonValue& value) { labels.emplace(key, value.text()); });
    });
    return labels;
}

} // namespace pmubench
