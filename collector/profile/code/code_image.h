#pragma once

#include "collector/profile/code/instruction.h"

#include <functional>
#include <vector>

namespace pmubench {

struct CodeRange {
    std::uint64_t address = 0, size = 0;
    bool holds(std::uint64_t other) const { return other - address < size; }
};

// What following the code of a module takes.
struct CodeImage {
    unsigned machine = 0;                                              // as ELF numbers it
    std::function<std::string_view(std::uint64_t address)> bytes_from; // to the end of their segment
    std::function<bool(const Instruction& call)> never_returns = [](const Instruction&) { return false; };

    // Visits the instructions of a range in turn, until told to stop. There are none except on x86-64 and arm64.
    void sweep(CodeRange range, const std::function<bool(const Instruction&)>& goes_on) const;
};

} // namespace pmubench
