#include "collector/engine/checkout/cache.h"

#include "analysis/base/error.h"
#include "analysis/base/file.h"
#include "collector/profile/code_hash.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <vector>

namespace pmubench {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view entry_prefix = "checkout-";

fs::path default_cache_folder() {
    const char* caches = std::getenv("XDG_CACHE_HOME");
    const char* home = std::getenv("HOME");
    if (caches != nullptr && *caches == '/') {
        return fs::path(caches) / "pmubench";
    }
    if (home == nullptr || *home != '/') {
        throw Error("there is no home folder to keep checkouts in; name a folder with --cache");
    }
    return fs::path(home) / ".cache/pmubench";
}

fs::path open_cache(const std::string& given) {
    const fs::path folder = given.empty() ? default_cache_folder() : fs::path(given);
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) {
        throw Error(
            fmt::format("cannot create {}: {}; name another folder with --cache", folder.string(), error.message()));
    }
    if (fs::is_empty(folder)) { // so that git and backups pass it by
        std::ofstream(folder / ".gitignore") << "*\n";
        std::ofstream(folder / "CACHEDIR.TAG") << "Signature: 8a477f597d28d172789f06886806bc55\n";
    }
    return fs::canonical(folder);
}

// Not open when another holds it.
Descriptor lock_entry(const fs::path& folder) {
    const std::string path = folder.string() + ".lock";
    Descriptor lock(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    const bool is_locked = lock && ::flock(lock.get(), LOCK_EX | LOCK_NB) == 0;
    if (!is_locked && errno != EWOULDBLOCK) {
        throw Error(
            fmt::format("{}; name another folder with --cache", Error::from_errno("cannot lock " + path).what()));
    }
    struct stat status {};
    const bool is_removed = ::fstat(lock.get(), &status) != 0 || status.st_nlink == 0; // by its last holder
    return is_locked && !is_removed ? std::move(lock) : Descriptor();
}

void trim_cache(const fs::path& cache, std::uint64_t most_bytes) {
    std::vector<std::pair<fs::file_time_type, fs::path>> locks;
    std::error_code gone;
    for (const fs::directory_entry& entry : fs::directory_iterator(cache)) {
        const std::string name = entry.path().stem();
        if (entry.path().extension() == ".lock" && name.starts_with(entry_prefix) &&
            name.size() == entry_prefix.size() + code_hash("").size()) {
            locks.emplace_back(entry.last_write_time(gone), entry.path());
        }
    }
    std::sort(locks.rbegin(), locks.rend());
    std::uint64_t bytes = 0;
    for (const auto& [time, lock] : locks) {
        bytes += std::strtoull(read_setting(lock).value_or("").c_str(), nullptr, 10);
        const fs::path folder = fs::path(lock).replace_extension();
        if (const Descriptor held = bytes > most_bytes ? lock_entry(folder) : Descriptor()) {
            remove_tree(folder);
            fs::remove(lock);
        }
    }
}

} // namespace

CacheEntry::CacheEntry(const CacheOptions& options, const std::string& key) : most_bytes_(options.most_bytes) {
    const fs::path cache = open_cache(options.folder);
    for (std::size_t copy = 0; !lock_; ++copy) {
        folder_ = cache / fmt::format("{}{}", entry_prefix, code_hash(fmt::format("{} {}", copy, key)));
        lock_ = lock_entry(folder_);
    }
}

CacheEntry::~CacheEntry() {
    ::futimens(lock_.get(), nullptr);
    ::flock(lock_.get(), LOCK_UN); // a helper process may have a copy of the descriptor
    try {
        trim_cache(folder_.parent_path(), most_bytes_);
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the next run tries again
    }
}

void CacheEntry::record_size(std::uint64_t bytes) const {
    ::lseek(lock_.get(), 0, SEEK_SET);
    write_all(lock_.get(), fmt::format("{:020}\n", bytes), folder_.string() + ".lock");
}

void remove_tree(const fs::path& path) {
    std::error_code refused;
    if (fs::remove_all(path, refused); !refused) {
        return;
    }
    fs::permissions(path, fs::perms::owner_all, fs::perm_options::add);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
        if (!entry.is_symlink() && entry.is_directory()) {
            fs::permissions(entry, fs::perms::owner_all, fs::perm_options::add);
        }
    }
    fs::remove_all(path);
}

} // namespace pmubench
