#pragma once

#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

namespace pmubench {

// The whole file. One larger than `limit` bytes is an error.
std::string read_file(const std::string& path, std::size_t limit = std::size_t{1} << 31);
// A short file of /sys or /proc, trimmed; nothing when it cannot be read.
std::optional<std::string> read_setting(const std::string& path);

// Writes every byte, or throws an error that names the path.
void write_all(int descriptor, std::string_view bytes, const std::string& path);
// A new name outlasts a power cut only once its folder is on the disk too.
void sync_folder_of(const std::string& path);
// Throws what `write_atomically` would, before any time is spent on measuring.
void check_writable(const std::string& path);
// After a crash at any moment the path holds either its old or its new content.
void write_atomically(const std::string& path, const std::function<void(std::ostream&)>& write);

} // namespace pmubench
