#pragma once

#include "analysis/base/descriptor.h"

#include <cstdint>
#include <filesystem>

namespace pmubench {

struct CacheOptions {
    std::string folder;                        // empty for pmubench/ in the user's cache folder
    std::uint64_t most_bytes = 10'000'000'000; // of the folders that are not in use
};

// One folder of the cache, which nobody else uses or removes meanwhile. All have paths of the same length.
// Beside each, NAME.lock is locked while it is in use, holds its size, and has the time of its last use.
class CacheEntry {
  public:
    // Never waits: if the key's folder is in use, this is a further one with the same key.
    CacheEntry(const CacheOptions& options, const std::string& key);
    CacheEntry(const CacheEntry&) = delete;
    CacheEntry& operator=(const CacheEntry&) = delete;
    // Removes those that were used longest ago, until the cache is within its limit.
    ~CacheEntry();

    const std::filesystem::path& folder() const { return folder_; }
    void record_size(std::uint64_t bytes) const;

  private:
    std::uint64_t most_bytes_;
    std::filesystem::path folder_;
    Descriptor lock_;
};

// Also what a build has made read-only.
void remove_tree(const std::filesystem::path& path);

} // namespace pmubench
