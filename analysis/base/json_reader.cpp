#include "analysis/base/json_reader.h"

#include <fmt/core.h>
// Development checks trip over documents that are abandoned after an error.
#define SIMDJSON_DEVELOPMENT_CHECKS 0
#include <simdjson.h>

#include <algorithm>

namespace pmubench {

namespace ondemand = simdjson::ondemand;

struct JsonSource {
    std::string_view text;
    const std::string& file;
    std::size_t first_line;
    ondemand::document document;

    Error error_at(const char* place, std::string_view cause) const {
        const char* end = std::clamp(place, text.data(), text.data() + text.size());
        return Error::at(file, first_line + static_cast<std::size_t>(std::count(text.data(), end, '\n')), cause);
    }

    Error broken(simdjson::error_code code, const char* place) const {
        const char* last = text.data() + (text.find_last_not_of(" \t\r\n") + 1); // npos + 1 is 0
        if (code == simdjson::INCOMPLETE_ARRAY_OR_OBJECT || code == simdjson::UNCLOSED_STRING) {
            return error_at(last,
                            "the JSON ends too early: the file is truncated, or a bracket or quote is not closed");
        }
        return error_at(place, fmt::format("bad JSON: {}", simdjson::error_message(code)));
    }
};

struct JsonValue::Cursor {
    Cursor(JsonSource& from, ondemand::value at) : source(from), value(at), start(at.raw_json_token().data()) {}

    template <class T> T take(simdjson::simdjson_result<T> result, std::string_view expected) const {
        T taken;
        const simdjson::error_code code = std::move(result).get(taken);
        if (code == simdjson::INCORRECT_TYPE || code == simdjson::NUMBER_ERROR) {
            throw source.error_at(start, fmt::format("expected {}", expected));
        }
        if (code != simdjson::SUCCESS) {
            const char* place = nullptr;
            const bool within = source.document.current_location().get(place) == simdjson::SUCCESS &&
                                place < source.text.data() + source.text.size();
            throw source.broken(within ? code : simdjson::INCOMPLETE_ARRAY_OR_OBJECT, place);
        }
        return taken;
    }

    JsonSource& source;
    ondemand::value value;
    const char* start;
};

JsonValue::Type JsonValue::type() const {
    switch (cursor_->take(cursor_->value.type(), "a value")) {
    case ondemand::json_type::array: return Type::array;
    case ondemand::json_type::object: return Type::object;
    case ondemand::json_type::number: return Type::number;
    case ondemand::json_type::string: return Type::string;
    case ondemand::json_type::boolean: return Type::boolean;
    default: break;
    }
    if (!std::string_view(cursor_->value.raw_json_token()).starts_with("null")) {
        throw error("expected a value");
    }
    return Type::null;
}

bool JsonValue::boolean() const {
    return cursor_->take(cursor_->value.get_bool(), "true or false");
}

double JsonValue::number() const {
    return cursor_->take(cursor_->value.get_double(), "a number");
}

std::uint64_t JsonValue::whole_number() const {
    return cursor_->take(cursor_->value.get_uint64(), "a whole number, not negative");
}

std::string_view JsonValue::text() const {
    return cursor_->take(cursor_->value.get_string(), "text in quotes");
}

void JsonValue::for_each_element(const std::function<void(const JsonValue&)>& visit) const {
    for (auto element : cursor_->take(cursor_->value.get_array(), "a list in [ ]")) {
        Cursor inner(cursor_->source, cursor_->take(element, "a value"));
        visit(JsonValue(inner));
    }
}

void JsonValue::for_each_field(const std::function<void(std::string_view, const JsonValue&)>& visit) const {
    for (auto member : cursor_->take(cursor_->value.get_object(), "an object in { }")) {
        ondemand::field field = cursor_->take(member, "a field");
        const std::string_view key = cursor_->take(field.unescaped_key(), "a field's name");
        Cursor inner(cursor_->source, field.value());
        visit(key, JsonValue(inner));
    }
}

Error JsonValue::error(std::string_view cause) const {
    return cursor_->source.error_at(cursor_->start, cause);
}

void read_json(std::string text, const std::string& file, const std::function<void(const JsonValue&)>& visit,
               std::size_t first_line) {
    const std::size_t length = text.size();
    text.append(simdjson::SIMDJSON_PADDING, ' ');
    ondemand::parser parser;
    JsonSource source{.text = {text.data(), length}, .file = file, .first_line = first_line};
    ondemand::value root;
    simdjson::error_code code = parser.iterate(text.data(), length, text.size()).get(source.document);
    if (code == simdjson::SUCCESS) {
        // Seen from inside, a truncated document would fail at some innocent place.
        const char opener = text[text.find_first_not_of(" \t\r\n")];
        const char closer = text[text.find_last_not_of(" \t\r\n")];
        const bool cut_short = (opener == '{' && closer != '}') || (opener == '[' && closer != ']');
        code = cut_short ? simdjson::INCOMPLETE_ARRAY_OR_OBJECT : source.document.get_value().get(root);
    }
    if (code != simdjson::SUCCESS) {
        throw source.broken(code, text.data());
    }
    JsonValue::Cursor cursor(source, root);
    visit(JsonValue(cursor));
    const char* rest = nullptr;
    if (source.document.current_location().get(rest) == simdjson::SUCCESS && rest > cursor.start) {
        throw source.error_at(rest, "there is more text after the end of the JSON document");
    }
}

} // namespace pmubench
