#include "analysis/io/history/opening.h"

#include "analysis/base/descriptor.h"
#include "analysis/io/history/stored_timeline.h"

#include <array>
#include <cerrno>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

namespace pmubench {
namespace {

constexpr std::int64_t history_application_id = 0x504d5542; // "PMUB"

// A history that is older than this version was judged by other rules.
constexpr std::size_t version_of_the_rules = 2;

Error not_a_history(const std::string& path) {
    return Error(fmt::format("{}: not a pmubench history; it was left as it is", path));
}

Error no_history_yet(const std::string& path) {
    return Error(fmt::format("{}: there is no history here; 'pmubench history add' starts one", path));
}

void require_known_version(const std::string& path, std::int64_t application, std::int64_t version,
                           std::size_t newest) {
    if (application != history_application_id || version < 1) {
        throw not_a_history(path);
    }
    if (version > static_cast<std::int64_t>(newest)) {
        throw Error(fmt::format("{}: written by a newer pmubench (schema version {}, and this one knows up to {}); "
                                "it was left as it is",
                                path, version, newest));
    }
}

// Merely reading through SQLite can change a file: it rolls back a journal and checkpoints a log. So the header is
// read directly, and before the connection is opened, since closing any descriptor of a file drops its POSIX locks.
void inspect_history_header(const std::string& path, bool create, std::size_t newest) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!file && errno == ENOENT) {
        if (!create) {
            throw no_history_yet(path);
        }
        return;
    }
    struct stat status {};
    if (!file || ::fstat(file.get(), &status) != 0) {
        throw Error::from_errno(path);
    }
    if (!S_ISREG(status.st_mode)) {
        throw not_a_history(path);
    }
    std::array<char, 100> header{};
    const ssize_t length = ::read(file.get(), header.data(), header.size());
    if (length < 0) {
        throw Error::from_errno(path);
    }
    if (length == 0) {
        return;
    }
    if (std::string_view(header.data(), 16) != std::string_view("SQLite format 3\0", 16)) {
        throw not_a_history(path);
    }
    const auto big_endian_at = [&](std::size_t offset) {
        std::int64_t number = 0;
        for (std::size_t i = offset; i < offset + 4; ++i) {
            number = number * 256 + static_cast<unsigned char>(header.at(i));
        }
        return number;
    };
    require_known_version(path, big_endian_at(68), big_endian_at(60), newest);
}

// 0 for a database that holds nothing.
std::size_t schema_version_of(const SqlConnection& connection, std::size_t newest) {
    SqlStatement facts(connection, "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
                                   "FROM pragma_application_id, pragma_user_version");
    if (!facts.next() || (facts.integer(0) == 0 && facts.integer(2) == 0)) {
        return 0;
    }
    require_known_version(connection.path(), facts.integer(0), facts.integer(1), newest);
    return static_cast<std::size_t>(facts.integer(1));
}

} // namespace

SqlConnection open_history(const std::string& path, HistoryAccess access,
                           std::span<const std::string_view> migrations) {
    const bool create = access == HistoryAccess::create;
    inspect_history_header(path, create, migrations.size());
    SqlConnection connection(path, create);
    // The default rollback journal keeps a history in one file, which needs no shared memory, as NFS has none, and can
    // be read without the right to write. With it, only EXTRA makes a commit outlast a power cut that follows at once.
    connection.execute("PRAGMA synchronous = EXTRA");
    const std::size_t version = schema_version_of(connection, migrations.size());
    if (version == 0 && !create) {
        throw no_history_yet(path);
    }
    if (version < migrations.size()) {
        if (access == HistoryAccess::read) {
            connection = connection.private_copy();
        }
        connection.execute("BEGIN IMMEDIATE");
        // Asked again under the lock, as another writer may have come first.
        const std::size_t found = schema_version_of(connection, migrations.size());
        for (const std::string_view script : migrations.subspan(found)) {
            connection.execute(std::string(script));
        }
        if (found < version_of_the_rules) {
            for (const std::string& machine : stored_machines(connection)) {
                StoredTimeline(connection, machine).restate();
            }
        }
        connection.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT",
                                       history_application_id, migrations.size()));
    }
    return connection;
}

} // namespace pmubench
