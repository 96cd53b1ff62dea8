#pragma once

#include "collector/suite/suite.h"

#include <filesystem>
#include <set>

namespace pmubench {

// The same side in a checkout: its folder, and every path into the user's tree that its texts or our environment hold.
SuiteSide relocated(SuiteSide side, const std::filesystem::path& top, const std::filesystem::path& tree);

// The words of a text that could be paths, as in "cc -Iinclude main.c >log".
std::set<std::string> path_words(std::string_view text);

// Where those words lead, as absolute paths that need not exist.
struct NamedPaths {
    explicit NamedPaths(const SuiteSide& side);

    std::set<std::filesystem::path> by_build;
    std::set<std::filesystem::path> by_run; // the command, its input, its expected output, the hooks and `env`
};

// The files that a side's command and `env` name, and that it may therefore execute, without links.
std::set<std::filesystem::path> files_named_by_run(const SuiteSide& side);

// The text, with another path wherever this one stands whole or at the start of a longer one.
std::string with_moved_path(std::string text, const std::string& path, const std::string& replacement);

// Without links and dots, whether or not it exists.
std::filesystem::path real_folder_of(const SuiteSide& side);

} // namespace pmubench
