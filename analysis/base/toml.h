#pragma once

#include "analysis/base/error.h"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace pmubench {

// A parsed TOML document, or a value within it. Asking for the wrong kind throws an Error with file, line and key.
class TomlValue {
  public:
    enum class Kind : std::uint8_t { table, array, text, integer, real, boolean, date };

    // `file` is only used in messages.
    static TomlValue parse(std::string_view content, const std::string& file);
    static TomlValue read(const std::string& path);

    Kind kind() const { return kind_; }
    const std::string& file() const { return *file_; }
    std::size_t line() const { return line_; }
    const std::string& key() const { return key_; } // in its table; the elements of an array have the array's

    const std::string& text() const;
    std::int64_t integer() const;
    double number() const; // an integer too
    bool boolean() const;
    std::string spelling() const;           // text, a number or a boolean, as it would be typed on a command line
    std::vector<std::string> texts() const; // an array of text

    const std::vector<TomlValue>& elements() const; // of an array
    const std::vector<TomlValue>& members() const;  // of a table, in the order of the file
    const TomlValue* find(std::string_view key) const;
    const TomlValue& at(std::string_view key) const;
    // Any other key of the table is an error that suggests the nearest of these.
    void allow_only(const std::vector<std::string>& keys) const;

    // The [[key]] tables of a table; none when it lacks the key.
    const std::vector<TomlValue>& tables(std::string_view key) const;

    Error error(std::string_view cause) const; // "FILE:LINE: cause"
    // Calls `action`. An Error that it throws gains this value's file, line and key.
    template <class Action> auto checked(const Action& action) const {
        try {
            return action();
        } catch (const Error& cause) {
            throw error("'" + key_ + "': " + cause.what());
        }
    }
    template <class Parse> auto parsed(const Parse& parse) const {
        const std::string& content = text();
        return checked([&] { return parse(content); });
    }

  private:
    friend struct TomlConverter;
    void require(Kind kind, std::string_view description) const;

    Kind kind_ = Kind::table;
    std::shared_ptr<const std::string> file_;
    std::size_t line_ = 1;
    std::string key_, text_;
    std::int64_t integer_ = 0;
    double real_ = 0;
    std::vector<TomlValue> children_;
};

} // namespace pmubench
