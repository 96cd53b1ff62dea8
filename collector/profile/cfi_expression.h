#pragma once

#include "collector/profile/registers.h"

#include <compare>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>

namespace pmubench {

// The copy of a thread's stack that came with a sample.
struct StackMemory {
    std::uint64_t start = 0;
    std::string_view bytes;

    std::optional<std::uint64_t> word_at(std::uint64_t address) const {
        std::uint64_t word = 0;
        if (bytes.size() < sizeof word || address - start > bytes.size() - sizeof word) {
            return std::nullopt;
        }
        std::memcpy(&word, bytes.data() + (address - start), sizeof word);
        return word;
    }
};

// One step of a DWARF expression, as libdw decodes it.
struct DwarfOperation {
    std::uint8_t code = 0;
    std::uint64_t first = 0, second = 0;
    auto operator<=>(const DwarfOperation&) const = default;
};

// Nothing when it reads outside the stack, or uses an operation that compilers do not put into CFI.
std::optional<std::uint64_t> evaluate_cfi(std::span<const DwarfOperation> expression, const Registers& registers,
                                          std::uint64_t frame_address, const StackMemory& memory);

} // namespace pmubench
