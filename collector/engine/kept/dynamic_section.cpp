#include "collector/engine/kept/dynamic_section.h"

#include <gelf.h>

#include <cstring>
#include <memory>
#include <string_view>

namespace pmubench {
namespace {

std::unique_ptr<Elf, int (*)(Elf*)> elf_in_memory(std::string& bytes) {
    elf_version(EV_CURRENT);
    return {elf_memory(bytes.data(), bytes.size()), elf_end};
}

} // namespace

bool is_dynamic_program(std::string elf) {
    const auto file = elf_in_memory(elf);
    GElf_Phdr segment{};
    for (int i = 0; gelf_getphdr(file.get(), i, &segment) != nullptr; ++i) {
        if (segment.p_type == PT_INTERP) {
            return true;
        }
    }
    return false;
}

void let_search_path_decide(std::string& elf, const std::set<std::string>& library_names) {
    const auto file = elf_in_memory(elf);
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(file.get(), section)) != nullptr;) {
        GElf_Shdr header{};
        const bool is_dynamic = gelf_getshdr(section, &header) != nullptr && header.sh_type == SHT_DYNAMIC;
        Elf_Data* data = is_dynamic ? elf_getdata(section, nullptr) : nullptr;
        if (data == nullptr || data->d_buf == nullptr || header.sh_offset + data->d_size > elf.size()) {
            continue;
        }
        GElf_Dyn entry{};
        for (int i = 0; gelf_getdyn(data, i, &entry) != nullptr; ++i) {
            const char* needed =
                entry.d_tag == DT_NEEDED ? elf_strptr(file.get(), header.sh_link, entry.d_un.d_val) : nullptr;
            if (needed != nullptr) {
                const std::size_t folder_size = std::string_view(needed).rfind('/') + 1;
                entry.d_un.d_val += library_names.contains(needed + folder_size) ? folder_size : 0;
            }
            entry.d_tag = entry.d_tag == DT_RPATH ? DT_RUNPATH : entry.d_tag;
            gelf_update_dyn(data, i, &entry);
        }
        std::memmove(elf.data() + header.sh_offset, data->d_buf, data->d_size); // libelf may have worked on a copy
    }
}

} // namespace pmubench
