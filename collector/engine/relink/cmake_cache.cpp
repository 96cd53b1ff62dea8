#include "collector/engine/relink/cmake_cache.h"

#include "analysis/base/text_input.h"
#include "collector/engine/checkout/git.h"

#include <algorithm>
#include <array>

namespace pmubench {

std::vector<std::filesystem::path> cmake_caches_among(const std::vector<std::filesystem::path>& files) {
    std::vector<std::filesystem::path> all, outermost;
    std::ranges::copy_if(files, std::back_inserter(all), [](const auto& file) {
        return file.filename() == "CMakeCache.txt" && !std::filesystem::is_symlink(file);
    });
    std::ranges::copy_if(all, std::back_inserter(outermost), [&](const auto& cache) {
        return std::ranges::none_of(
            all, [&](const auto& other) { return other != cache && lies_within(cache, other.parent_path()); });
    });
    return outermost;
}

std::string with_linker_flags(std::string_view cache, const std::string& flags) {
    constexpr std::array entries{"CMAKE_EXE_LINKER_FLAGS:", "CMAKE_SHARED_LINKER_FLAGS:", "CMAKE_MODULE_LINKER_FLAGS:"};
    std::string text;
    while (!cache.empty()) {
        std::string line(take_line(cache));
        if (std::ranges::any_of(entries, [&](const char* entry) { return line.starts_with(entry); })) {
            const bool is_quoted = line.ends_with('\'') && line.find("='") == line.find('='); // to keep a last space
            line.insert(line.size() - (is_quoted ? 1 : 0), ' ' + flags);
        }
        text += line + '\n';
    }
    return text;
}

} // namespace pmubench
