#include "collector/engine/relink/tree_backup.h"

#include "collector/engine/checkout/cache.h"
#include "collector/engine/checkout/file_kind.h"

#include <set>

namespace pmubench {

namespace fs = std::filesystem;

std::vector<fs::path> entries_below(const fs::path& folder, std::size_t most) {
    std::vector<fs::path> found;
    std::error_code unreadable;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, unreadable);
         entry != fs::recursive_directory_iterator() && found.size() < most; entry.increment(unreadable)) {
        if (entry->path().filename() == ".git") {
            entry.disable_recursion_pending();
        } else {
            found.push_back(entry->path());
        }
    }
    return found;
}

TreeBackup::TreeBackup(const fs::path& folder, const std::vector<fs::path>& rewritten, fs::path store)
    : folder_(folder), store_(std::move(store)) {
    const std::set<fs::path> to_copy(rewritten.begin(), rewritten.end());
    remove_tree(store_);
    fs::create_directories(store_);
    for (const fs::path& path : entries_below(folder)) {
        Entry& entry = entries_[path] = {stamp_of(path)};
        const fs::file_status status = fs::symlink_status(path);
        if (fs::is_directory(status)) {
            continue;
        }
        entry.kept = store_ / std::to_string(entries_.size());
        std::error_code cannot_link;
        if (!fs::is_regular_file(status) || !to_copy.contains(path)) {
            fs::create_hard_link(path, entry.kept, cannot_link);
        }
        if (stamp_of(entry.kept).empty()) {
            copy_into_place(path, entry.kept);
        }
    }
}

void TreeBackup::restore() {
    for (const fs::path& path : entries_below(folder_)) {
        const auto known = entries_.find(path);
        const std::string stamp = stamp_of(path);
        std::error_code absent;
        if (!stamp.empty() &&
            (known == entries_.end() || known->second.stamp != stamp || fs::is_symlink(path, absent))) {
            remove_tree(path);
        }
    }
    for (const auto& [path, entry] : entries_) { // a folder comes before what it holds
        if (entry.kept.empty()) {
            fs::create_directory(path);
        } else if (stamp_of(path).empty()) {
            fs::rename(entry.kept, path);
        }
    }
    remove_tree(store_);
}

} // namespace pmubench
