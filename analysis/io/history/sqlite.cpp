#include "analysis/io/history/sqlite.h"

#include <cstring>
#include <fmt/core.h>
#include <sqlite3.h>

namespace pmubench {
namespace {

// Long enough to queue behind writers that each load years of results.
constexpr int lock_wait_minutes = 10;

} // namespace

// SQLite gives names such as ":memory:" and "file:..." a meaning of their own.
SqlConnection::SqlConnection(const std::string& path, bool create)
    : SqlConnection(path, path.starts_with('/') ? path : "./" + path, create) {}

// Closing the connection rolls back a transaction that was not committed.
SqlConnection::SqlConnection(std::string path, const std::string& file, bool create)
    : path_(std::move(path)), handle_(nullptr, sqlite3_close_v2) {
    // Readers too ask to write: whoever comes first after a crash undoes the unfinished transaction. SQLite opens a
    // write-protected file for reading only.
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(file.c_str(), &opened, flags, nullptr);
    handle_.reset(opened);
    if (status != SQLITE_OK) {
        throw error();
    }
    sqlite3_busy_timeout(opened, lock_wait_minutes * 60 * 1000);
}

void SqlConnection::execute(const std::string& script) const {
    if (sqlite3_exec(handle_.get(), script.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
        throw error();
    }
}

SqlConnection SqlConnection::private_copy() const {
    SqlConnection copy(path_, "", true);
    sqlite3_backup* backup = sqlite3_backup_init(copy.handle_.get(), "main", handle_.get(), "main");
    if (backup == nullptr) {
        throw copy.error();
    }
    const int status = sqlite3_backup_step(backup, -1);
    sqlite3_backup_finish(backup);
    if (status != SQLITE_DONE) {
        throw Error(fmt::format("{}: {}", path_, sqlite3_errstr(status)));
    }
    return copy;
}

Error SqlConnection::error() const {
    std::string cause = sqlite3_errmsg(handle_.get());
    const int code = sqlite3_errcode(handle_.get());
    const int detail = sqlite3_extended_errcode(handle_.get());
    if (detail == SQLITE_READONLY_DIRECTORY) {
        cause = "its folder must be writable, to hold the journal";
    } else if (detail == SQLITE_READONLY_ROLLBACK) {
        cause = "a write to it was cut short; any 'pmubench history' command of a user who may write to it undoes that";
    } else if (code == SQLITE_BUSY) {
        cause += fmt::format("; another program has held it for {} minutes", lock_wait_minutes);
    } else if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && sqlite3_system_errno(handle_.get()) != 0) {
        cause += fmt::format(" ({})", std::strerror(sqlite3_system_errno(handle_.get())));
    }
    return Error(fmt::format("{}: {}", path_, cause));
}

Error SqlConnection::altered() const {
    return Error(fmt::format("{}: its tables do not agree with each other; another program has changed them", path_));
}

SqlStatement::SqlStatement(const SqlConnection& connection, const char* text)
    : connection_(&connection), handle_(nullptr, sqlite3_finalize) {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(connection.handle_.get(), text, -1, &prepared, nullptr));
    handle_.reset(prepared);
}

bool SqlStatement::next() {
    const int status = sqlite3_step(handle_.get());
    if (status != SQLITE_ROW && status != SQLITE_DONE) {
        throw connection_->error();
    }
    return status == SQLITE_ROW;
}

void SqlStatement::run() {
    while (next()) {
    }
}

std::int64_t SqlStatement::insert() {
    run();
    return sqlite3_last_insert_rowid(connection_->handle_.get());
}

std::optional<std::int64_t> SqlStatement::first_integer() {
    const std::optional<std::int64_t> value = next() && !is_null(0) ? std::optional(integer(0)) : std::nullopt;
    reset();
    return value;
}

bool SqlStatement::is_null(int column) const {
    return sqlite3_column_type(handle_.get(), column) == SQLITE_NULL;
}

std::int64_t SqlStatement::integer(int column) const {
    return sqlite3_column_int64(handle_.get(), column);
}

std::optional<std::int64_t> SqlStatement::optional_integer(int column) const {
    return is_null(column) ? std::nullopt : std::optional(integer(column));
}

double SqlStatement::real(int column) const {
    return sqlite3_column_double(handle_.get(), column);
}

std::optional<double> SqlStatement::optional_real(int column) const {
    return is_null(column) ? std::nullopt : std::optional(real(column));
}

std::string SqlStatement::text(int column) const {
    // In this order: asking for the text can convert the value and change its length.
    const unsigned char* start = sqlite3_column_text(handle_.get(), column);
    const int length = sqlite3_column_bytes(handle_.get(), column);
    return start == nullptr ? "" : std::string(reinterpret_cast<const char*>(start), static_cast<std::size_t>(length));
}

// What it returns is the status of the last step, which has been dealt with.
void SqlStatement::reset() {
    sqlite3_reset(handle_.get());
}

void SqlStatement::check(int status) const {
    if (status != SQLITE_OK) {
        throw connection_->error();
    }
}

void SqlStatement::bind_null(int place) {
    check(sqlite3_bind_null(handle_.get(), place));
}

void SqlStatement::bind_integer(int place, std::int64_t value) {
    check(sqlite3_bind_int64(handle_.get(), place, value));
}

void SqlStatement::bind(int place, double value) {
    check(sqlite3_bind_double(handle_.get(), place, value));
}

void SqlStatement::bind(int place, std::string_view value) {
    // A null pointer, which an empty view may hold, would bind NULL.
    check(sqlite3_bind_text64(handle_.get(), place, value.empty() ? "" : value.data(), value.size(), SQLITE_TRANSIENT,
                              SQLITE_UTF8));
}

} // namespace pmubench
