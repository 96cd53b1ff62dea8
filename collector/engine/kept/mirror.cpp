#include "collector/engine/kept/mirror.h"

#include "analysis/base/descriptor.h"
#include "analysis/base/error.h"
#include "analysis/base/file.h"
#include "collector/engine/checkout/file_kind.h"
#include "collector/engine/kept/dynamic_section.h"

#include <fcntl.h>

#include <utility>

namespace pmubench {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_links_in_folder = 10'000;

void write_mirrored_file(const fs::path& path, const std::string& bytes) {
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0700));
    if (!file) {
        throw Error::from_errno("cannot create " + path.string());
    }
    write_all(file.get(), bytes, path);
}

void link_neighbours(const fs::path& original, const fs::path& place, const std::set<std::string>& left_out) {
    std::error_code unreadable, taken;
    std::size_t count = 0;
    for (auto entry = fs::directory_iterator(original, unreadable);
         entry != fs::directory_iterator() && count++ < most_links_in_folder; entry.increment(unreadable)) {
        if (!left_out.contains(entry->path().filename())) {
            fs::create_symlink(entry->path(), place / entry->path().filename(), taken);
        }
    }
}

} // namespace

Mirror::Mirror(fs::path root, const KeptProgram& kept, const Reader& read, const std::set<std::string>& library_names,
               bool with_directory)
    : root_(std::move(root)) {
    std::set<fs::path> folders;
    const auto add_folder = [&](fs::path folder) {
        fs::create_directories(place_of(folder));
        while (folders.insert(folder).second) {
            folder = folder.parent_path();
        }
    };
    for (const auto& file : kept.files) {
        std::string bytes = read(file.first);
        if (!library_names.empty()) {
            let_search_path_decide(bytes, library_names);
        }
        add_folder(file.first.parent_path());
        write_mirrored_file(place_of(file.first), bytes);
        stamps_[file.first] = stamp_of(place_of(file.first));
    }
    if (with_directory) {
        add_folder(kept.directory);
    }
    // Links come last, so that nothing is written through one.
    if (kept.invoked != kept.program) {
        add_folder(kept.invoked.parent_path());
        fs::create_symlink(place_of(kept.program), place_of(kept.invoked));
    }
    for (const fs::path& folder : folders) {
        link_neighbours(folder, place_of(folder), library_names);
    }
}

fs::path Mirror::place_of(const fs::path& original) const {
    return root_ / original.relative_path();
}

fs::path Mirror::overwritten_file() const {
    for (const auto& [file, stamp] : stamps_) {
        if (stamp_of(place_of(file)) != stamp) {
            return file;
        }
    }
    return {};
}

} // namespace pmubench
