#pragma once

#include "collector/profile/cfi_expression.h"
#include "collector/profile/mapped_file.h"

#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

struct Dwarf;
struct Dwarf_CFI_s;
struct Elf;

namespace pmubench {

// Where the caller's value of a register is. Registers that have no such rule keep their values.
struct SavedRegister {
    std::size_t number = 0;
    std::int64_t offset = 0;                // from the frame address, unless there is an expression
    std::vector<DwarfOperation> expression; // gives the value itself
    auto operator<=>(const SavedRegister&) const = default;
};

// How to get from one instruction to its caller.
struct FrameRule {
    enum class Kind : std::uint8_t { unknown, call, signal, outermost };
    Kind kind = Kind::unknown;
    // The frame address, which is the caller's stack pointer: a register plus an offset, or an expression.
    std::size_t base = cpu_registers::stack_pointer;
    std::int64_t offset = 0;
    std::vector<DwarfOperation> expression;
    std::vector<SavedRegister> saved;
    std::size_t return_register = cpu_registers::return_address;
    auto operator<=>(const FrameRule&) const = default;
};

// The call frame information (CFI) of one file. libdw interprets it once for each address that is asked for.
class FrameRules {
  public:
    // It has no rules when the file cannot be read, or is no longer the one that was mapped.
    explicit FrameRules(const MappedFile& file);

    const FrameRule& at(std::uint64_t file_offset);

  private:
    struct End {
        void operator()(Elf* elf) const;
        void operator()(Dwarf_CFI_s* cfi) const;
        void operator()(Dwarf* dwarf) const;
    };
    FrameRule read_rule(std::uint64_t file_offset);
    FrameRule rule_without_cfi(std::uint64_t address, std::uint64_t file_offset) const;
    Dwarf_CFI_s* debug_frame();

    std::string vdso_image_;
    std::unique_ptr<Elf, End> elf_;
    std::unique_ptr<Dwarf_CFI_s, End> eh_frame_;
    std::unique_ptr<Dwarf, End> dwarf_;
    bool debug_frame_unread_ = false;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> stubs_; // the PLT sections: address and size
    std::set<FrameRule> distinct_;
    std::unordered_map<std::uint64_t, const FrameRule*> by_offset_;
};

} // namespace pmubench
