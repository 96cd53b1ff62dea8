#include "collector/profile/frame_rules.h"

#include "analysis/base/descriptor.h"
#include "collector/profile/debug_file.h"

#include <algorithm>
#include <cstdlib>
#include <dwarf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <utility>

namespace pmubench {
namespace {

// Every 64-bit process has the same one.
std::string own_vdso_image() {
    const auto* image = reinterpret_cast<const char*>(getauxval(AT_SYSINFO_EHDR)); // NOLINT(performance-no-int-to-ptr)
    if (image == nullptr) {
        return {};
    }
    Elf64_Ehdr header{};
    std::memcpy(&header, image, sizeof header);
    return {image, header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize};
}

Elf* map_elf_file(const std::string& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    Elf* elf = elf_begin(file.get(), ELF_C_READ_MMAP, nullptr);
    elf_cntl(elf, ELF_C_FDREAD);
    return elf;
}

std::optional<std::uint64_t> loaded_address(Elf* elf, std::uint64_t file_offset) {
    GElf_Phdr segment{};
    for (int index = 0; gelf_getphdr(elf, index, &segment) != nullptr; ++index) {
        if (segment.p_type == PT_LOAD && file_offset - segment.p_offset < segment.p_filesz) {
            return segment.p_vaddr + (file_offset - segment.p_offset);
        }
    }
    return std::nullopt;
}

std::vector<DwarfOperation> copy_of_operations(std::span<const Dwarf_Op> operations) {
    std::vector<DwarfOperation> copy;
    for (const Dwarf_Op& operation : operations) {
        copy.push_back({operation.atom, operation.number, operation.number2});
    }
    return copy;
}

// libdw describes every rule as a location: an address, or a value if it ends in DW_OP_stack_value.
SavedRegister saved_at_location(std::size_t number, std::span<const Dwarf_Op> location) {
    if (location.front().atom == DW_OP_call_frame_cfa &&
        (location.size() == 1 || (location.size() == 2 && location[1].atom == DW_OP_plus_uconst))) {
        return {number, location.size() == 1 ? 0 : static_cast<std::int64_t>(location[1].number)};
    }
    SavedRegister saved{number, 0, copy_of_operations(location)};
    if (location.back().atom == DW_OP_stack_value) {
        saved.expression.pop_back();
    } else if (location.back().atom != DW_OP_regx) {
        saved.expression.push_back({DW_OP_deref});
    }
    return saved;
}

std::optional<FrameRule> rule_in_cfi(Dwarf_CFI* cfi, std::uint64_t address) {
    Dwarf_Frame* found = nullptr;
    if (cfi == nullptr || dwarf_cfi_addrframe(cfi, address, &found) != 0) {
        return std::nullopt;
    }
    const std::unique_ptr<Dwarf_Frame, decltype(&std::free)> frame(found, std::free);
    bool is_signal = false;
    const auto return_register = static_cast<std::size_t>(dwarf_frame_info(found, nullptr, nullptr, &is_signal));
    Dwarf_Op* operations = nullptr;
    std::size_t length = 0;
    if (return_register >= cpu_registers::count || dwarf_frame_cfa(found, &operations, &length) != 0 || length == 0) {
        return std::nullopt;
    }
    FrameRule rule{.kind = is_signal ? FrameRule::Kind::signal : FrameRule::Kind::call,
                   .return_register = return_register};
    if (length == 1 && operations->atom == DW_OP_bregx && operations->number < cpu_registers::count) {
        rule.base = operations->number;
        rule.offset = static_cast<std::int64_t>(operations->number2);
    } else {
        rule.expression = copy_of_operations({operations, length});
    }
    for (std::size_t number = 0; number < cpu_registers::count; ++number) {
        std::array<Dwarf_Op, 3> room{};
        if (dwarf_frame_register(found, static_cast<int>(number), room.data(), &operations, &length) != 0) {
            continue;
        }
        if (length == 0 && operations != nullptr && number == return_register) { // undefined
            return FrameRule{FrameRule::Kind::outermost};
        }
        const bool is_frame_address =
            length == 2 && operations[0].atom == DW_OP_call_frame_cfa && operations[1].atom == DW_OP_stack_value;
        if (length > 0 && !(number == cpu_registers::stack_pointer && is_frame_address)) {
            rule.saved.push_back(saved_at_location(number, {operations, length}));
        }
    }
    return rule;
}

bool has_code_at(Elf* elf, std::uint64_t file_offset, std::string_view code) {
    std::size_t size = 0;
    const char* bytes = elf_rawfile(elf, &size);
    return file_offset < size && std::string_view(bytes, size).substr(file_offset).starts_with(code);
}

// On arm64 a handler returns to `mov x8, #139; svc #0`, which has no CFI that could restore all registers.
bool is_arm64_signal_return(Elf* elf, std::uint64_t file_offset) {
    const std::uint64_t instruction = (file_offset + 1) & ~std::uint64_t{1}; // a return address comes less one
    return cpu_registers::is_arm64 && has_code_at(elf, instruction, {"\x68\x11\x80\xd2\x01\x00\x00\xd4", 8});
}

// glibc's clone on x86-64 ends its CFI just before the system call.
bool follows_x86_system_call(Elf* elf, std::uint64_t file_offset) {
    return !cpu_registers::is_arm64 && has_code_at(elf, file_offset - 2, "\x0f\x05");
}

FrameRule arm64_signal_rule() {
    constexpr std::int64_t first_register = 128 + 176 + 8; // past siginfo, the head of ucontext and fault_address
    FrameRule rule{.kind = FrameRule::Kind::signal, .return_register = cpu_registers::program_counter};
    for (std::size_t number = 0; number < cpu_registers::count; ++number) {
        rule.saved.push_back({number, first_register + 8 * static_cast<std::int64_t>(number)});
    }
    return rule;
}

} // namespace

void FrameRules::End::operator()(Elf* elf) const {
    elf_end(elf);
}

void FrameRules::End::operator()(Dwarf_CFI_s* cfi) const {
    dwarf_cfi_end(cfi);
}

void FrameRules::End::operator()(Dwarf* dwarf) const {
    dwarf_end(dwarf);
}

FrameRules::FrameRules(const MappedFile& file) {
    elf_version(EV_CURRENT);
    if (file.path == MappedFile::vdso) {
        vdso_image_ = own_vdso_image();
        elf_.reset(elf_memory(vdso_image_.data(), vdso_image_.size()));
    } else if (file.on_disk()) {
        elf_.reset(map_elf_file(file.path));
    }
    if (elf_kind(elf_.get()) != ELF_K_ELF ||
        (file.on_disk() && !file.build_id.empty() && build_id_of(elf_.get()) != file.build_id)) {
        elf_.reset();
        return;
    }
    eh_frame_.reset(dwarf_getcfi_elf(elf_.get()));
    std::size_t names = 0;
    elf_getshdrstrndx(elf_.get(), &names);
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
        GElf_Shdr header{};
        const char* text = gelf_getshdr(section, &header) ? elf_strptr(elf_.get(), names, header.sh_name) : nullptr;
        const std::string_view name = text != nullptr ? text : "";
        if (name.starts_with(".plt") || name == ".iplt") {
            stubs_.emplace_back(header.sh_addr, header.sh_size);
        }
        debug_frame_unread_ = debug_frame_unread_ || name.ends_with("debug_frame");
    }
}

const FrameRule& FrameRules::at(std::uint64_t file_offset) {
    static const FrameRule none;
    if (!elf_) {
        return none;
    }
    const FrameRule*& rule = by_offset_[file_offset];
    if (rule == nullptr) {
        rule = &*distinct_.insert(read_rule(file_offset)).first;
    }
    return *rule;
}

FrameRule FrameRules::read_rule(std::uint64_t file_offset) {
    const auto address = loaded_address(elf_.get(), file_offset);
    if (!address) {
        return {};
    }
    if (is_arm64_signal_return(elf_.get(), file_offset)) {
        return arm64_signal_rule();
    }
    auto rule = rule_in_cfi(eh_frame_.get(), *address);
    if (!rule) {
        rule = rule_in_cfi(debug_frame(), *address);
    }
    return rule ? std::move(*rule) : rule_without_cfi(*address, file_offset);
}

// Opened only when needed, since libdw then unpacks all of the debug information.
Dwarf_CFI_s* FrameRules::debug_frame() {
    if (std::exchange(debug_frame_unread_, false)) {
        dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
    }
    return dwarf_getcfi(dwarf_.get());
}

FrameRule FrameRules::rule_without_cfi(std::uint64_t address, std::uint64_t file_offset) const {
    constexpr std::uint64_t entry_code_bytes = 128;
    // A stub has made no frame: all is as the call left it.
    if (follows_x86_system_call(elf_.get(), file_offset) ||
        std::ranges::any_of(stubs_, [&](const auto& stubs) { return address - stubs.first < stubs.second; })) {
        return cpu_registers::is_arm64 ? FrameRule{FrameRule::Kind::call}
                                       : FrameRule{.kind = FrameRule::Kind::call,
                                                   .offset = 8,
                                                   .saved = {{cpu_registers::return_address, -8}}};
    }
    // The entry point of the dynamic loader does not say that nothing called it.
    GElf_Ehdr header{};
    gelf_getehdr(elf_.get(), &header);
    const bool is_entry = header.e_entry != 0 && address - header.e_entry < entry_code_bytes;
    return {is_entry ? FrameRule::Kind::outermost : FrameRule::Kind::unknown};
}

} // namespace pmubench
