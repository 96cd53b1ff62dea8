#pragma once

#include <filesystem>
#include <string>
#include <vector>

// CMake reads LDFLAGS only when it first configures a folder, and from then on its cache.
namespace pmubench {

// Those of these files that are caches, but not of a project which another's build folder holds.
std::vector<std::filesystem::path> cmake_caches_among(const std::vector<std::filesystem::path>& files);

// The text of a cache, with the flags added to those of every link.
std::string with_linker_flags(std::string_view cache, const std::string& flags);

} // namespace pmubench
