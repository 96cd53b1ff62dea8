#pragma once

#include "analysis/base/json_reader.h"
#include "analysis/model/series_key.h"

#include <fmt/core.h>

// The kinds of value that many parts of a result file hold. Errors point at the value.
namespace pmubench {

template <class Enum> Enum stored_word(const JsonValue& value, std::optional<Enum> (*parse)(std::string_view)) {
    const std::string_view word = value.text();
    const std::optional<Enum> known = parse(word);
    if (!known) {
        throw value.error(fmt::format("'{:.60}' has no meaning here", word));
    }
    return *known;
}

inline Labels stored_labels(const JsonValue& object) {
    Labels labels;
    object.for_each_field([&](std::string_view key, const JsonValue& value) { labels.emplace(key, value.text()); });
    return labels;
}

inline double stored_magnitude(const JsonValue& value) {
    const double number = value.number();
    if (number < 0) {
        throw value.error("this figure cannot be negative");
    }
    return number;
}

} // namespace pmubench
