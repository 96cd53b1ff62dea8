#include "collector/profile/code/disassemblers.h"
#include "collector/profile/code/instruction.h"

#include <Zydis/Zydis.h>

#include <array>

namespace pmubench {
namespace {

std::uint8_t x86_register_number(ZydisRegister name) {
    for (const ZydisRegister first : {ZYDIS_REGISTER_RAX, ZYDIS_REGISTER_EAX}) {
        if (name >= first && name < first + 16) {
            return static_cast<std::uint8_t>(name - first);
        }
    }
    return TableStep::no_register;
}

struct X86Decoded {
    ZydisDecodedInstruction found{};
    std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands{};
    std::uint64_t end = 0; // which relative addresses count from

    bool is(std::size_t operand, ZydisOperandType type) const {
        return operand < found.operand_count_visible && operands[operand].type == type;
    }
    std::uint8_t register_in(std::size_t operand) const {
        return is(operand, ZYDIS_OPERAND_TYPE_REGISTER) ? x86_register_number(operands[operand].reg.value)
                                                        : TableStep::no_register;
    }
    std::uint64_t relative_address_in(std::size_t operand) const {
        const bool relative =
            is(operand, ZYDIS_OPERAND_TYPE_MEMORY) && operands[operand].mem.base == ZYDIS_REGISTER_RIP;
        return relative ? end + static_cast<std::uint64_t>(operands[operand].mem.disp.value) : 0;
    }
    TableStep load_from(std::size_t operand, std::uint8_t destination) const {
        if (!is(operand, ZYDIS_OPERAND_TYPE_MEMORY)) {
            return {.destination = destination};
        }
        const auto& memory = operands[operand].mem;
        return {.kind = TableStep::Kind::load,
                .destination = destination,
                .first = x86_register_number(memory.base),
                .second = memory.scale > 1 ? TableStep::no_register : x86_register_number(memory.index),
                .value = static_cast<std::uint64_t>(memory.disp.value),
                .bytes = static_cast<std::uint8_t>(operands[operand].size / 8),
                .is_signed = true};
    }
};

TableStep x86_table_step(const X86Decoded& decoded) {
    using Kind = TableStep::Kind;
    const std::uint8_t destination = decoded.register_in(0);
    switch (decoded.found.mnemonic) {
    case ZYDIS_MNEMONIC_LEA:
        if (const std::uint64_t address = decoded.relative_address_in(1); address != 0) {
            return {.kind = Kind::address, .destination = destination, .value = address};
        }
        return {};
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVSXD: return decoded.load_from(1, destination);
    case ZYDIS_MNEMONIC_ADD: return {Kind::add, destination, destination, decoded.register_in(1)};
    default: return {};
    }
}

void read_x86_flow(const X86Decoded& decoded, Instruction& instruction) {
    using Flow = Instruction::Flow;
    const bool is_direct = decoded.is(0, ZYDIS_OPERAND_TYPE_IMMEDIATE);
    const ZydisMnemonic mnemonic = decoded.found.mnemonic;
    switch (decoded.found.meta.category) {
    case ZYDIS_CATEGORY_CALL: instruction.flow = Flow::call; break;
    case ZYDIS_CATEGORY_COND_BR: instruction.flow = is_direct ? Flow::branch : Flow::next; break;
    case ZYDIS_CATEGORY_UNCOND_BR: instruction.flow = is_direct ? Flow::jump : Flow::computed_jump; break;
    case ZYDIS_CATEGORY_RET: instruction.flow = Flow::leave; return;
    default:
        if (mnemonic == ZYDIS_MNEMONIC_UD2 || mnemonic == ZYDIS_MNEMONIC_HLT || mnemonic == ZYDIS_MNEMONIC_INT3) {
            instruction.flow = Flow::trap;
        }
        instruction.is_padding = mnemonic == ZYDIS_MNEMONIC_NOP || mnemonic == ZYDIS_MNEMONIC_INT3;
        instruction.step = x86_table_step(decoded);
        return;
    }
    instruction.target = is_direct ? decoded.end + decoded.operands[0].imm.value.u : 0;
    instruction.slot = decoded.relative_address_in(0);
    if (instruction.flow == Flow::computed_jump && instruction.slot != 0) {
        instruction.flow = Flow::leave;
    } else if (instruction.flow == Flow::computed_jump) {
        const bool by_register = decoded.is(0, ZYDIS_OPERAND_TYPE_REGISTER);
        instruction.step = decoded.load_from(0, by_register ? decoded.register_in(0) : TableStep::scratch);
    }
}

} // namespace

std::optional<Instruction> x86_instruction_at(std::string_view code, std::uint64_t address) {
    static const auto set_up = reinterpret_cast<decltype(&ZydisDecoderInit)>(zydis_function("ZydisDecoderInit"));
    static const auto decode =
        reinterpret_cast<decltype(&ZydisDecoderDecodeFull)>(zydis_function("ZydisDecoderDecodeFull"));
    ZydisDecoder decoder;
    set_up(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    X86Decoded decoded;
    const ZyanStatus status = decode(&decoder, code.data(), code.size(), &decoded.found, decoded.operands.data());
    if (ZYAN_FAILED(status)) {
        return code.empty() || status == ZYDIS_STATUS_NO_MORE_DATA ? std::nullopt : std::optional(Instruction{address});
    }
    decoded.end = address + decoded.found.length;
    Instruction instruction{.address = address, .length = decoded.found.length, .operation = decoded.found.mnemonic};
    read_x86_flow(decoded, instruction);
    return instruction;
}

} // namespace pmubench
