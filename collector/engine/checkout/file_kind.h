#pragma once

#include <cstdint>
#include <filesystem>

namespace pmubench {

// What a file that git does not track seems to be, which decides the sides that get a copy.
enum class FileKind : std::uint8_t {
    data,
    code,     // sources, scripts and build files
    compiled, // programs, libraries, objects, and a build system's own records
};
FileKind kind_of_file(const std::filesystem::path& file);

// Such as CMake's, Cargo's, or a Python environment.
bool is_build_folder(const std::filesystem::path& folder);

// Its type and, for a file, its size and the time of its last change. Empty when there is nothing.
std::string stamp_of(const std::filesystem::path& path);

// Replaces what is there, makes the folders above it, and keeps the time of the last change. A link stays a link.
void copy_into_place(const std::filesystem::path& from, const std::filesystem::path& to);

} // namespace pmubench
