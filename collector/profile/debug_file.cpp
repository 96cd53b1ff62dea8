#include "collector/profile/debug_file.h"

#include "analysis/base/descriptor.h"

#include <boost/crc.hpp>
#include <cstring>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <filesystem>
#include <memory>

namespace pmubench {
namespace {

// A debug file left from an earlier build would give wrong names.
bool is_debug_file_of(int descriptor, std::string_view build_id, GElf_Word checksum) {
    const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_begin(descriptor, ELF_C_READ_MMAP, nullptr), elf_end);
    if (!elf) {
        return false;
    }
    if (!build_id.empty()) {
        return build_id_of(elf.get()) == build_id;
    }
    std::size_t size = 0;
    const char* bytes = elf_rawfile(elf.get(), &size);
    boost::crc_32_type actual;
    actual.process_bytes(bytes, size);
    return actual.checksum() == checksum;
}

int find_local_debug_file(Dwfl_Module* module, void** user, const char* name, Dwarf_Addr base, const char* path,
                          const char* link, GElf_Word checksum, char** found_path) {
    const int by_id = dwfl_build_id_find_debuginfo(module, user, name, base, path, link, checksum, found_path);
    // Without a checksum this is no debug link, but dwz's shared file, which libdw finds by itself.
    if (by_id >= 0 || path == nullptr || link == nullptr || checksum == 0) {
        return by_id;
    }
    GElf_Addr bias = 0;
    const std::string_view build_id = build_id_of(dwfl_module_getelf(module, &bias));
    const std::filesystem::path folder = std::filesystem::path(path).parent_path();
    for (const auto& place : {folder, folder / ".debug", "/usr/lib/debug" / folder.relative_path()}) {
        const std::filesystem::path candidate = place / link;
        const Descriptor file(open(candidate.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
        if (file && candidate != path && is_debug_file_of(file.get(), build_id, checksum)) {
            *found_path = strdup(candidate.c_str());
            return fcntl(file.get(), F_DUPFD_CLOEXEC, 0);
        }
    }
    return -1;
}

} // namespace

const Dwfl_Callbacks local_debug_files{nullptr, find_local_debug_file, dwfl_offline_section_address, nullptr};

std::string_view build_id_of(Elf* elf) {
    const void* bytes = nullptr;
    const ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    return size > 0 ? std::string_view(static_cast<const char*>(bytes), static_cast<std::size_t>(size)) : "";
}

} // namespace pmubench
