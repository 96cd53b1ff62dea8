#pragma once

#include "collector/profile/code/instruction.h"

#include <map>
#include <vector>

namespace pmubench {

// Entry i sends control to `base` + (entry << `shift`).
struct JumpTable {
    std::uint64_t address = 0, base = 0;
    std::uint64_t most_entries = 0; // from the comparison that guards it; UINT64_MAX without one
    std::uint8_t entry_bytes = 0, shift = 0;
    bool is_signed = false;

    std::uint64_t target_of(std::string_view entry) const;
};

// The table of each computed jump that seems to have one, by the jump's index. Registers are followed in the order of
// the addresses, not of execution, so a table is a guess until its entries are seen to lead to instructions.
std::map<std::size_t, JumpTable> guess_jump_tables(const std::vector<Instruction>& instructions);

} // namespace pmubench
