#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace pmubench {

// What an instruction does to registers, if it is of a kind with which compilers index a jump table.
struct TableStep {
    enum class Kind : std::uint8_t {
        none,
        address, // destination = value
        offset,  // destination = first + value
        load,    // destination = the `bytes` at first + second * bytes + value
        add,     // destination = first + (second << shift)
        compare, // something is compared with value
    };
    static constexpr std::uint8_t no_register = 32, scratch = 33, registers = 34;

    Kind kind = Kind::none;
    std::uint8_t destination = no_register, first = no_register, second = no_register;
    std::uint64_t value = 0;
    std::uint8_t bytes = 0, shift = 0;
    bool is_signed = false; // what is loaded, or `second`, is sign-extended
};

// As much of an instruction as tells where control goes next.
struct Instruction {
    enum class Flow : std::uint8_t {
        next,
        call,
        jump,
        branch,        // to `target`, or on to the next
        computed_jump, // to the register `step.destination`
        leave,         // a return, or a jump through `slot`
        trap,
    };
    std::uint64_t address = 0;
    std::uint8_t length = 1;
    Flow flow = Flow::next;
    bool is_padding = false;
    std::uint64_t target = 0;
    std::uint64_t slot = 0; // the fixed address from which a call or a jump reads its target
    unsigned operation = 0; // the disassembler's number for its mnemonic
    TableStep step;
};

// Both give nothing when the code ends before the instruction does. What they do not know just goes on to the next.
std::optional<Instruction> x86_instruction_at(std::string_view code, std::uint64_t address);
std::optional<Instruction> arm64_instruction_at(std::string_view code, std::uint64_t address);

} // namespace pmubench
