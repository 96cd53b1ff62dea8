#include "collector/engine/relink/linked_file.h"

#include "analysis/base/descriptor.h"

#include <fcntl.h>
#include <gelf.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <string_view>

namespace pmubench {
namespace {

namespace fs = std::filesystem;

struct MappedElf {
    explicit MappedElf(const fs::path& path) : file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
        elf_version(EV_CURRENT);
        elf.reset(file ? elf_begin(file.get(), ELF_C_READ_MMAP, nullptr) : nullptr);
    }

    Descriptor file;
    std::unique_ptr<Elf, int (*)(Elf*)> elf{nullptr, elf_end};
};

bool has_library_name(const fs::path& file) {
    return file.extension() == ".so" || file.filename().string().find(".so.") != std::string::npos;
}

} // namespace

bool is_linked_file(const fs::path& file) {
    std::error_code absent;
    const fs::file_status status = fs::symlink_status(file, absent);
    const bool may_run = (status.permissions() & fs::perms::owner_exec) != fs::perms::none || has_library_name(file);
    // CMake keeps the programs with which it tried the compiler.
    if (!fs::is_regular_file(status) || !may_run || file.string().find("/CMakeFiles/") != std::string::npos) {
        return false;
    }
    GElf_Ehdr header{};
    return gelf_getehdr(MappedElf(file).elf.get(), &header) != nullptr &&
           (header.e_type == ET_EXEC || header.e_type == ET_DYN);
}

std::vector<fs::path> programs_of_run(const std::vector<fs::path>& made, const std::set<fs::path>& named) {
    std::vector<fs::path> linked;
    std::ranges::copy_if(made, std::back_inserter(linked), is_linked_file);
    const auto is_program = [](const fs::path& file) { return !has_library_name(file); };
    if (std::ranges::any_of(linked, [&](const fs::path& file) { return is_program(file) && named.contains(file); })) {
        std::erase_if(linked, [&](const fs::path& file) { return is_program(file) && !named.contains(file); });
    }
    return linked;
}

LinkedContent::LinkedContent(const std::vector<fs::path>& files) {
    const std::hash<std::string_view> digest;
    for (const fs::path& file : files) {
        const MappedElf mapped(file);
        std::size_t size = 0;
        const char* start = elf_rawfile(mapped.elf.get(), &size);
        const std::string_view bytes(start, start != nullptr ? size : 0);
        bytes_digest += digest(bytes);
        const std::uint64_t earlier_size = code_size;
        for (Elf_Scn* section = nullptr; (section = elf_nextscn(mapped.elf.get(), section)) != nullptr;) {
            GElf_Shdr header{};
            if (gelf_getshdr(section, &header) != nullptr && (header.sh_flags & SHF_EXECINSTR) != 0 &&
                header.sh_type == SHT_PROGBITS && header.sh_offset < bytes.size()) {
                code_digest += digest(bytes.substr(header.sh_offset, header.sh_size)) ^ header.sh_addr;
                code_size += header.sh_size;
            }
        }
        code_digest += code_size == earlier_size ? digest(bytes) : 0; // stripped of its table of sections
    }
}

} // namespace pmubench
