#pragma once

#include "analysis/base/error.h"

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace pmubench {

// An open SQLite database. Every failure becomes an Error that names the file.
class SqlConnection {
  public:
    SqlConnection(const std::string& path, bool create);

    const std::string& path() const { return path_; }
    void execute(const std::string& script) const;
    // A copy that is gone once it is closed. Its errors name this file.
    SqlConnection private_copy() const;
    Error error() const;   // of the call that has just failed
    Error altered() const; // for tables that contradict each other

  private:
    friend class SqlStatement;
    SqlConnection(std::string path, const std::string& file, bool create);

    std::string path_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

// A prepared statement, which can be run many times.
class SqlStatement {
  public:
    SqlStatement(const SqlConnection& connection, const char* text);

    // Starts over with these parameters; `next` then steps through the rows.
    template <class... Values> SqlStatement& with(const Values&... values) {
        reset();
        [[maybe_unused]] int place = 0;
        (bind(++place, values), ...);
        return *this;
    }
    bool next();
    void run();
    std::int64_t insert(); // returns the id of the new row
    std::optional<std::int64_t> first_integer();

    bool is_null(int column) const;
    std::int64_t integer(int column) const;
    std::optional<std::int64_t> optional_integer(int column) const;
    double real(int column) const;
    std::optional<double> optional_real(int column) const;
    std::string text(int column) const;

  private:
    void reset();
    void check(int status) const;
    void bind_null(int place);
    void bind_integer(int place, std::int64_t value);
    void bind(int place, double value);
    void bind(int place, std::string_view value);
    template <std::integral T> void bind(int place, T value) { bind_integer(place, static_cast<std::int64_t>(value)); }
    template <class T> void bind(int place, const std::optional<T>& value) {
        value ? bind(place, *value) : bind_null(place);
    }

    const SqlConnection* connection_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

} // namespace pmubench
