#include "collector/profile/function_bounds.h"

#include <dwarf.h>
#include <gelf.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace pmubench {
namespace {

// Those of the C and C++ libraries, whose code is in another module or does not show it.
bool is_known_not_to_return(std::string_view name) {
    static constexpr auto names = std::to_array<std::string_view>({"abort",
                                                                   "exit",
                                                                   "_exit",
                                                                   "_Exit",
                                                                   "quick_exit",
                                                                   "pthread_exit",
                                                                   "err",
                                                                   "errx",
                                                                   "longjmp",
                                                                   "_longjmp",
                                                                   "siglongjmp",
                                                                   "__longjmp_chk",
                                                                   "__assert_fail",
                                                                   "__stack_chk_fail",
                                                                   "__cxa_rethrow",
                                                                   "__cxa_bad_cast",
                                                                   "__cxa_bad_typeid",
                                                                   "__cxa_call_unexpected",
                                                                   "_Unwind_Resume",
                                                                   "_ZSt9terminatev"});
    return std::ranges::count(names, name) > 0 || name.starts_with("__cxa_throw") ||
           (name.starts_with("_ZSt") && name.find("__throw_") < sizeof "_ZSt00");
}

} // namespace

FunctionBounds::FunctionBounds(Binary& binary) : binary_(binary) {
    GElf_Ehdr header{};
    gelf_getehdr(binary.elf(), &header);
    image_ = {header.e_machine, [&binary](std::uint64_t address) { return binary.bytes_from(address); },
              [this](const Instruction& call) { return never_returns(call); }};
    GElf_Phdr segment{};
    for (int index = 0; gelf_getphdr(binary.elf(), index, &segment) != nullptr; ++index) {
        if (segment.p_type == PT_GNU_EH_FRAME) {
            read_unwind_index(segment.p_vaddr);
        }
    }
    read_relocations();
}

// .eh_frame_hdr, in the one encoding that linkers write.
void FunctionBounds::read_unwind_index(std::uint64_t address) {
    struct {
        std::uint8_t version, frames_encoding, count_encoding, table_encoding;
        std::uint32_t frames, count;
    } header{};
    struct {
        std::int32_t start, description;
    } entry{};
    std::string_view bytes = binary_.bytes_from(address);
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&header), sizeof header));
    if (header.version != 1 || (header.frames_encoding & 7U) != DW_EH_PE_udata4 ||
        header.count_encoding != DW_EH_PE_udata4 || header.table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4)) {
        return;
    }
    for (; starts_.size() < header.count && bytes.size() >= sizeof entry; bytes.remove_prefix(sizeof entry)) {
        std::memcpy(&entry, bytes.data(), sizeof entry);
        starts_.push_back(address + static_cast<std::uint64_t>(std::int64_t{entry.start}));
    }
    std::ranges::sort(starts_);
}

void FunctionBounds::read_relocations() {
    Elf* elf = binary_.elf();
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
        GElf_Shdr header{};
        GElf_Shdr of_symbols{};
        if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_RELA ||
            (header.sh_flags & SHF_ALLOC) == 0 ||
            gelf_getshdr(elf_getscn(elf, header.sh_link), &of_symbols) == nullptr) {
            continue;
        }
        Elf_Data* symbols = elf_getdata(elf_getscn(elf, header.sh_link), nullptr);
        Elf_Data* entries = elf_getdata(section, nullptr);
        GElf_Rela entry{};
        for (int index = 0; gelf_getrela(entries, index, &entry) != nullptr; ++index) {
            GElf_Sym symbol{};
            const auto number = static_cast<int>(GELF_R_SYM(entry.r_info));
            const char* name = number > 0 && gelf_getsym(symbols, number, &symbol) != nullptr
                                   ? elf_strptr(elf, of_symbols.sh_link, symbol.st_name)
                                   : nullptr;
            if (name != nullptr && is_known_not_to_return(name)) {
                final_slots_.insert(entry.r_offset);
            }
        }
    }
}

std::optional<CodeRange> FunctionBounds::range_at(std::uint64_t address) const {
    if (const Symbol* symbol = binary_.symbol_at(address)) {
        return CodeRange{symbol->address, symbol->size};
    }
    const auto next = std::ranges::upper_bound(starts_, address);
    if (next == starts_.begin()) {
        return std::nullopt;
    }
    constexpr std::uint64_t reach_of_the_last = 1 << 16;
    return CodeRange{next[-1], next != starts_.end() ? *next - next[-1] : reach_of_the_last};
}

// What follows such a call is other code, and taking it for the next step would close cycles that are no loops.
bool FunctionBounds::never_returns(const Instruction& call) {
    if (call.target == 0) {
        return final_slots_.contains(call.slot);
    }
    const auto [known, is_new] = is_final_.try_emplace(call.target);
    if (is_new) {
        const Symbol* symbol = binary_.symbol_at(call.target);
        known->second = (symbol != nullptr && is_known_not_to_return(symbol->name)) || has_no_way_back(call.target);
    }
    return known->second;
}

bool FunctionBounds::has_no_way_back(std::uint64_t callee) const {
    using Flow = Instruction::Flow;
    constexpr std::uint64_t longest_stub = 24;
    const std::optional<CodeRange> whole = range_at(callee);
    const bool is_start = whole && whole->address == callee;
    const CodeRange range = is_start ? *whole : CodeRange{callee, longest_stub};
    std::uint64_t built_address = 0; // by a stub of the PLT on arm64
    bool is_final = false;
    image_.sweep(range, [&](const Instruction& instruction) {
        const Flow flow = instruction.flow;
        const TableStep& step = instruction.step;
        if (step.kind == TableStep::Kind::address || step.kind == TableStep::Kind::offset) {
            built_address = step.value + (step.kind == TableStep::Kind::offset ? built_address : 0);
        }
        if (flow == Flow::leave || flow == Flow::computed_jump ||
            ((flow == Flow::jump || flow == Flow::branch) && !range.holds(instruction.target))) {
            is_final = instruction.address - callee < longest_stub &&
                       final_slots_.contains(flow == Flow::computed_jump ? built_address : instruction.slot);
            return false;
        }
        is_final = instruction.is_padding ? is_final : is_start && flow != Flow::next && flow != Flow::branch;
        return true;
    });
    return is_final;
}

} // namespace pmubench
