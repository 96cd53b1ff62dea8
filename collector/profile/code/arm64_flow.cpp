#include "analysis/base/error.h"
#include "collector/profile/code/disassemblers.h"
#include "collector/profile/code/instruction.h"

#include <capstone/capstone.h>

#include <cstring>

namespace pmubench {
namespace {

// It lives as long as the process.
class Arm64Decoder {
  public:
    Arm64Decoder() {
        const auto open = reinterpret_cast<decltype(&cs_open)>(capstone_function("cs_open"));
        if (open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &handle_) != CS_ERR_OK) {
            throw Error("the Capstone library was built without arm64");
        }
        reinterpret_cast<decltype(&cs_option)>(capstone_function("cs_option"))(handle_, CS_OPT_DETAIL, CS_OPT_ON);
        found_ = reinterpret_cast<decltype(&cs_malloc)>(capstone_function("cs_malloc"))(handle_);
    }

    const cs_insn* decode(std::string_view code, std::uint64_t address) {
        const auto* bytes = reinterpret_cast<const std::uint8_t*>(code.data());
        std::size_t size = code.size();
        return next_(handle_, &bytes, &size, &address, found_) ? found_ : nullptr;
    }

  private:
    decltype(&cs_disasm_iter) next_ = reinterpret_cast<decltype(&cs_disasm_iter)>(capstone_function("cs_disasm_iter"));
    csh handle_ = 0;
    cs_insn* found_ = nullptr;
};

std::uint8_t arm64_register_number(unsigned name) {
    if (name >= ARM64_REG_W0 && name <= ARM64_REG_W30) {
        return static_cast<std::uint8_t>(name - ARM64_REG_W0);
    }
    if (name >= ARM64_REG_X0 && name <= ARM64_REG_X28) {
        return static_cast<std::uint8_t>(name - ARM64_REG_X0);
    }
    return name == ARM64_REG_X29 ? 29 : name == ARM64_REG_X30 ? 30 : TableStep::no_register;
}

std::uint8_t arm64_register_in(const cs_arm64_op& operand) {
    return operand.type == ARM64_OP_REG ? arm64_register_number(operand.reg) : TableStep::no_register;
}

TableStep arm64_table_step(unsigned operation, const cs_arm64& decoded) {
    using Kind = TableStep::Kind;
    if (decoded.op_count < 2) {
        return {};
    }
    const cs_arm64_op& last = decoded.operands[decoded.op_count - 1];
    const std::uint64_t constant = last.type == ARM64_OP_IMM ? static_cast<std::uint64_t>(last.imm) : UINT64_MAX;
    const std::uint8_t destination = arm64_register_in(decoded.operands[0]);
    const auto load = [&](std::uint8_t bytes, bool is_signed) {
        return last.type != ARM64_OP_MEM || last.mem.index == ARM64_REG_INVALID
                   ? TableStep{}
                   : TableStep{.kind = Kind::load,
                               .destination = destination,
                               .first = arm64_register_number(last.mem.base),
                               .bytes = bytes,
                               .is_signed = is_signed};
    };
    switch (operation) {
    case ARM64_INS_ADR:
    case ARM64_INS_ADRP: return {.kind = Kind::address, .destination = destination, .value = constant};
    case ARM64_INS_ADD:
        return {.kind = last.type == ARM64_OP_IMM ? Kind::offset : Kind::add,
                .destination = destination,
                .first = arm64_register_in(decoded.operands[1]),
                .second = arm64_register_in(last),
                .value = constant,
                .shift = static_cast<std::uint8_t>(last.shift.value & 63U),
                .is_signed = last.ext >= ARM64_EXT_SXTB};
    case ARM64_INS_LDRB: return load(1, false);
    case ARM64_INS_LDRH: return load(2, false);
    case ARM64_INS_LDRSW: return load(4, true);
    case ARM64_INS_LDR:
        return load(decoded.operands[0].reg >= ARM64_REG_W0 && decoded.operands[0].reg <= ARM64_REG_W30 ? 4 : 8, false);
    case ARM64_INS_CMP: return {.kind = Kind::compare, .value = constant};
    default: return {};
    }
}

Instruction::Flow arm64_flow(unsigned operation, const cs_arm64& decoded) {
    using Flow = Instruction::Flow;
    switch (operation) {
    case ARM64_INS_B: return decoded.cc == ARM64_CC_INVALID || decoded.cc >= ARM64_CC_AL ? Flow::jump : Flow::branch;
    case ARM64_INS_CBZ:
    case ARM64_INS_CBNZ:
    case ARM64_INS_TBZ:
    case ARM64_INS_TBNZ: return Flow::branch;
    case ARM64_INS_BL:
    case ARM64_INS_BLR: return Flow::call;
    case ARM64_INS_BR: return Flow::computed_jump;
    case ARM64_INS_RET: return Flow::leave;
    case ARM64_INS_BRK:
    case ARM64_INS_HLT: return Flow::trap;
    default: return Flow::next;
    }
}

} // namespace

std::optional<Instruction> arm64_instruction_at(std::string_view code, std::uint64_t address) {
    using Flow = Instruction::Flow;
    static Arm64Decoder decoder;
    std::uint32_t word = 0;
    if (code.size() < sizeof word) {
        return std::nullopt;
    }
    std::memcpy(&word, code.data(), sizeof word);
    Instruction instruction{.address = address, .length = sizeof word};
    if ((word & 0xfffffbffU) == 0xd65f0bffU) { // RETAA or RETAB, which Capstone 4 does not know
        instruction.flow = Flow::leave;
    } else if (const cs_insn* found = decoder.decode(code.substr(0, sizeof word), address)) {
        const cs_arm64& decoded = found->detail->arm64;
        instruction.operation = found->id;
        instruction.flow = arm64_flow(found->id, decoded);
        instruction.is_padding = found->id == ARM64_INS_NOP;
        if (instruction.flow == Flow::next) {
            instruction.step = arm64_table_step(found->id, decoded);
        } else if (decoded.op_count > 0) {
            const cs_arm64_op& last = decoded.operands[decoded.op_count - 1];
            instruction.target = last.type == ARM64_OP_IMM ? static_cast<std::uint64_t>(last.imm) : 0;
            instruction.step.destination = arm64_register_in(last);
        }
    }
    return instruction;
}

} // namespace pmubench
