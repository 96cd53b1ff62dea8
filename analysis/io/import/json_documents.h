#pragma once

#include "analysis/base/json_reader.h"
#include "analysis/base/text_input.h"
#include "analysis/model/column.h"

#include <optional>

namespace pmubench {

// The key of the list that a JSON format is about, and a key that the list's entries have.
struct JsonShape {
    std::string_view list, entry_key;

    // Whether a document of this shape starts on the text's first line.
    bool starts(std::string_view ahead) const;
};

// Visits each document of this shape, whatever text surrounds it. A bare NaN or Infinity arrives as null.
void read_json_documents(TextInput& input, const JsonShape& shape, const std::function<void(const JsonValue&)>& visit);

std::optional<double> number_or_null(const JsonValue& value);
Reading json_reading(const JsonValue& value); // null is undefined

} // namespace pmubench
