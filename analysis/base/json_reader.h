#pragma once

#include "analysis/base/error.h"

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace pmubench {

// A value in a document that is read once, from front to back. Asking for another type is an error that names
// the file and line. Values that are not read are skipped.
class JsonValue {
  public:
    enum class Type : std::uint8_t { null, boolean, number, string, array, object };

    Type type() const;
    bool is_null() const { return type() == Type::null; }
    bool boolean() const;
    double number() const;
    std::uint64_t whole_number() const;
    std::string_view text() const; // valid until `read_json` returns
    void for_each_element(const std::function<void(const JsonValue&)>& visit) const;
    void for_each_field(const std::function<void(std::string_view key, const JsonValue&)>& visit) const;

    Error error(std::string_view cause) const; // at this value's line

    struct Cursor;
    explicit JsonValue(Cursor& cursor) : cursor_(&cursor) {}

  private:
    Cursor* cursor_;
};

// Hands the object or array that the text holds to `visit`. Its first line is line `first_line` of the file.
void read_json(std::string text, const std::string& file, const std::function<void(const JsonValue&)>& visit,
               std::size_t first_line = 1);

} // namespace pmubench
