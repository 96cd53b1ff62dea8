#include "collector/engine/inputs.h"

#include "analysis/base/text.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace pmubench {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_unnamed_bytes = std::uintmax_t{256} << 20;
constexpr std::uintmax_t least_bytes_on_disk = 16 << 10; // which also limits their number

bool is_in_named_folder(const fs::path& file, const fs::path& top, const std::set<fs::path>& named) {
    for (fs::path folder = file.parent_path(); !folder.empty(); folder = folder.parent_path()) {
        if (named.contains(top / folder)) {
            return true;
        }
    }
    return false;
}

} // namespace

UntrackedInputs::UntrackedInputs(fs::path top, const std::vector<UntrackedFile>& files) : top_(std::move(top)) {
    for (const UntrackedFile& listed : files) {
        const fs::path path = top_ / listed.path;
        std::error_code no_file;
        if (listed.in_build_folder) { // there may be very many, and only a named one is looked at
            files_.push_back({listed});
        } else if (const std::uintmax_t size = fs::file_size(path, no_file); ::access(path.c_str(), R_OK) == 0) {
            files_.push_back({listed, kind_of_file(path), no_file || fs::is_symlink(path) ? 0 : size});
        }
    }
    std::ranges::stable_sort(files_, {}, &File::size);
    std::uintmax_t bytes = 0;
    for (File& file : files_) {
        if (file.kind == FileKind::data && !file.listed.in_build_folder) {
            bytes += std::max(file.size, least_bytes_on_disk);
            file.fits = bytes <= most_unnamed_bytes;
        }
    }
}

FileKind UntrackedInputs::kind_of(const File& file) const {
    if (!file.listed.in_build_folder) {
        return file.kind;
    }
    return kind_of_file(top_ / file.listed.path) == FileKind::data ? FileKind::data : FileKind::compiled;
}

UntrackedInputs::Paths UntrackedInputs::for_build(const NamedPaths& named) const {
    Paths paths;
    for (const File& file : files_) {
        const fs::path path = top_ / file.listed.path;
        // Ignored code was most likely generated from the candidate's. A build that does need it says so.
        const bool is_source = file.kind == FileKind::code ? !file.listed.ignored : file.kind == FileKind::data;
        if (is_source && !file.listed.in_build_folder && named.by_build.contains(path) &&
            !named.by_run.contains(path)) {
            paths.push_back(file.listed.path);
        }
    }
    return paths;
}

UntrackedInputs::Paths UntrackedInputs::for_failed_build(std::string_view errors) const {
    std::set<fs::path> names;
    for (const std::string& word : path_words(errors)) {
        names.insert(fs::path(word).filename());
    }
    Paths paths;
    bool is_any_named = false;
    for (const File& file : files_) {
        const bool is_named = !file.listed.in_build_folder && file.kind != FileKind::compiled &&
                              names.contains(file.listed.path.filename());
        is_any_named |= is_named;
        if (is_named || file.fits) {
            paths.push_back(file.listed.path);
        }
    }
    return is_any_named ? paths : Paths{};
}

UntrackedInputs::Paths UntrackedInputs::for_run(const NamedPaths& named) const {
    Paths paths;
    for (const File& file : files_) {
        const bool is_loose_data = file.kind == FileKind::data && !file.listed.in_build_folder;
        if (file.fits || (is_loose_data && is_in_named_folder(file.listed.path, top_, named.by_run)) ||
            (named.by_run.contains(top_ / file.listed.path) && kind_of(file) != FileKind::compiled)) {
            paths.push_back(file.listed.path);
        }
    }
    return paths;
}

std::string UntrackedInputs::describe_withheld(const NamedPaths& named) const {
    std::vector<std::string> reasons;
    bool is_limit_said = false;
    for (const File& file : files_) {
        const fs::path path = top_ / file.listed.path;
        if (named.by_run.contains(path) || named.by_build.contains(path)) {
            if (kind_of(file) == FileKind::compiled) {
                reasons.push_back(fmt::format("{} is untracked and compiled, so each side must build its own",
                                              file.listed.path.string()));
            }
        } else if (file.kind == FileKind::data && !file.listed.in_build_folder && !file.fits &&
                   !std::exchange(is_limit_said, true)) {
            reasons.push_back(fmt::format("untracked files beyond {} MiB, such as {}, are copied only if the command "
                                          "or its 'env' names them or their folder",
                                          most_unnamed_bytes >> 20, file.listed.path.string()));
        }
    }
    return join(reasons, "; ");
}

} // namespace pmubench
