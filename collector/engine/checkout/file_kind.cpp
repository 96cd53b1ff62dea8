#include "collector/engine/checkout/file_kind.h"

#include "analysis/base/text.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <fstream>

namespace pmubench {
namespace {

bool is_one_of_words(std::string_view word, std::string_view words) {
    return !word.empty() && std::ranges::count(split(words, ' '), word) > 0;
}

} // namespace

FileKind kind_of_file(const std::filesystem::path& file) {
    constexpr std::string_view compiled = ".o .a .so .lo .la .gch .pch .pcm .bc .rlib .rmeta .pyc .class .jar .wasm "
                                          ".dll .beam .hi .cmx .cmo CMakeCache.txt build.ninja config.status";
    constexpr std::string_view code =
        ".c .h .cc .hh .cpp .hpp .cxx .hxx .cppm .ipp .tpp .inl .inc .s .asm .cu .cuh .f .f90 .f95 .m .mm .rs .go .zig "
        ".nim .swift .java .kt .scala .cs .hs .ml .mli .erl .ex .jl .r .py .pyx .rb .pl .pm .php .lua .js .mjs .cjs "
        ".ts "
        ".sh .bash .awk .y .l .proto .mk .cmake .am .ac .bzl .gradle Makefile makefile GNUmakefile CMakeLists.txt "
        "meson.build Cargo.toml go.mod go.sum pyproject.toml package.json pom.xml";
    std::array<char, 7> bytes{};
    std::error_code unreadable;
    if (std::filesystem::is_regular_file(file, unreadable)) {
        std::ifstream(file, std::ios::binary).read(bytes.data(), bytes.size());
    }
    const std::string_view start(bytes.data(), bytes.size());
    const auto is_among = [&](std::string_view names) {
        return is_one_of_words(lower_case(file.extension().string()), names) ||
               is_one_of_words(file.filename().string(), names);
    };
    if (start.starts_with("\177ELF") || start == "!<arch>" || start == "!<thin>" || is_among(compiled)) {
        return FileKind::compiled;
    }
    return start.starts_with("#!") || is_among(code) ? FileKind::code : FileKind::data;
}

bool is_build_folder(const std::filesystem::path& folder) {
    std::error_code unreadable;
    const auto holds = [&](const char* name) { return std::filesystem::exists(folder / name, unreadable); };
    return is_one_of_words(folder.filename().string(), "node_modules __pycache__ CMakeFiles .deps .libs") ||
           std::ranges::any_of(std::array{"CMakeCache.txt", "build.ninja", "CACHEDIR.TAG", "pyvenv.cfg"}, holds);
}

std::string stamp_of(const std::filesystem::path& path) {
    struct stat status {};
    if (::lstat(path.c_str(), &status) != 0) {
        return "";
    }
    return S_ISREG(status.st_mode) ? fmt::format("{} {:o} {}.{}", status.st_size, status.st_mode, status.st_mtim.tv_sec,
                                                 status.st_mtim.tv_nsec)
                                   : fmt::format("0 {:o}", status.st_mode & S_IFMT);
}

void copy_into_place(const std::filesystem::path& from, const std::filesystem::path& to) {
    std::filesystem::create_directories(to.parent_path());
    std::filesystem::remove_all(to);
    if (std::filesystem::is_symlink(from)) {
        return std::filesystem::copy_symlink(from, to);
    }
    std::filesystem::copy_file(from, to);
    std::filesystem::last_write_time(to, std::filesystem::last_write_time(from));
}

} // namespace pmubench
