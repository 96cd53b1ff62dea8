#pragma once

#include "collector/spawn/run_process.h"

#include <filesystem>

namespace pmubench {

// The git program, in one folder. It runs no hooks, and takes no lock that it can do without.
struct Git {
    std::filesystem::path folder;

    ProcessResult attempt(const std::vector<std::string>& arguments) const;
    // Its output without the last line end. Throws when git fails.
    std::string output(const std::vector<std::string>& arguments) const;
    // The same, but nothing when it fails.
    std::optional<std::string> answer(const std::vector<std::string>& arguments) const;
    // The entries of an output that -z has ended with NULs.
    std::vector<std::string> list(const std::vector<std::string>& arguments) const;
    std::filesystem::path common_folder() const; // the .git that holds the objects
};

// Takes out the variables, such as GIT_INDEX_FILE, by which a hook of git's would point us at the user's repository.
Labels without_git_variables();

// The top of the working tree that holds the folder; empty when there is none. From outside a submodule, that is its
// superproject's.
std::filesystem::path working_tree_of(const std::filesystem::path& folder);

// The commit that a revision names. "A...B" is their merge base, where `head` stands for a name that is left out.
// When there is none, the error gives the git command that fetches it.
std::string commit_named(const Git& git, const std::string& revision, const std::string& head = "HEAD");

// Whether the path is the folder or lies in it, going by their spelling.
bool lies_within(const std::filesystem::path& path, const std::filesystem::path& folder);

} // namespace pmubench
