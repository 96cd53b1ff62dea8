#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace pmubench {

// What lies below a folder, without git's own records and without following links.
std::vector<std::filesystem::path> entries_below(const std::filesystem::path& folder, std::size_t most = SIZE_MAX);

// A folder as it is now, to undo builds in it. `store` must be on the same file system, and outside the folder.
class TreeBackup {
  public:
    // The files that a build may rewrite are copied. A second name is enough to keep the others.
    TreeBackup(const std::filesystem::path& folder, const std::vector<std::filesystem::path>& rewritten,
               std::filesystem::path store);

    // Puts back what has changed, with its time, and removes what is new. Uses the backup up.
    void restore();

  private:
    struct Entry {
        std::string stamp;
        std::filesystem::path kept; // empty for a folder
    };

    std::filesystem::path folder_, store_;
    std::map<std::filesystem::path, Entry> entries_;
};

} // namespace pmubench
