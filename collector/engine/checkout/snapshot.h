#pragma once

#include "collector/engine/checkout/git.h"

namespace pmubench {

// Where one side's code comes from.
struct Source {
    std::string revision; // empty for the working tree as it stands
    std::string folder;   // in place of a revision: stands for the repository's top, and is built already
};

// The files of a source at one moment. Taking it changes nothing in the user's repository.
struct Snapshot {
    // A repository or a submodule, at one commit.
    struct Layer {
        std::filesystem::path place, git_folder;
        std::string commit;
    };

    // `head` is the other end of a revision such as "main...".
    Snapshot(const std::filesystem::path& top, const Source& source, const std::string& head = "HEAD");

    std::string commit() const { return layers.empty() ? "" : layers.front().commit; }
    // Each layer becomes a repository of its own that borrows the user's objects, so `git describe` works in a build.
    void write_to(const std::filesystem::path& tree) const;

    std::vector<Layer> layers;
    std::filesystem::path origin;               // of the changes
    std::vector<std::filesystem::path> changes; // files to copy from there, or to remove
    std::string identity;                       // the same for the same files
};

struct UntrackedFile {
    std::filesystem::path path; // from the top
    bool ignored = false;
    bool in_build_folder = false;
};
// Those of submodules too.
std::vector<UntrackedFile> untracked_files(const std::filesystem::path& top);

// Of the files' names, permissions and contents.
std::string digest_of_files(const std::filesystem::path& top, const std::vector<std::filesystem::path>& files);

} // namespace pmubench
