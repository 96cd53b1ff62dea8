#include "collector/profile/cfi_expression.h"

#include <dwarf.h>
#include <vector>

namespace pmubench {
namespace {

std::optional<std::uint64_t> cfi_operand(const DwarfOperation& operation, const Registers& registers,
                                         std::uint64_t frame_address) {
    const auto register_plus = [&](std::uint64_t number, std::uint64_t offset) {
        return number < registers.size() ? std::optional(registers[number] + offset) : std::nullopt;
    };
    const std::uint8_t code = operation.code;
    if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
        return code - DW_OP_lit0;
    }
    if (code >= DW_OP_const1u && code <= DW_OP_consts) {
        return operation.first;
    }
    if (code >= DW_OP_breg0 && code <= DW_OP_breg31) {
        return register_plus(code - DW_OP_breg0, operation.first);
    }
    switch (code) {
    case DW_OP_bregx: return register_plus(operation.first, operation.second);
    case DW_OP_regx: return register_plus(operation.first, 0);
    case DW_OP_call_frame_cfa: return frame_address;
    default: return std::nullopt;
    }
}

std::optional<std::uint64_t> cfi_arithmetic(std::uint8_t code, std::uint64_t left, std::uint64_t right) {
    const auto order = static_cast<std::int64_t>(left) <=> static_cast<std::int64_t>(right);
    switch (code) {
    case DW_OP_plus: return left + right;
    case DW_OP_minus: return left - right;
    case DW_OP_mul: return left * right;
    case DW_OP_and: return left & right;
    case DW_OP_or: return left | right;
    case DW_OP_xor: return left ^ right;
    case DW_OP_shl: return right < 64 ? left << right : 0;
    case DW_OP_shr: return right < 64 ? left >> right : 0;
    case DW_OP_eq: return std::is_eq(order);
    case DW_OP_ne: return std::is_neq(order);
    case DW_OP_lt: return std::is_lt(order);
    case DW_OP_le: return std::is_lteq(order);
    case DW_OP_gt: return std::is_gt(order);
    case DW_OP_ge: return std::is_gteq(order);
    default: return std::nullopt;
    }
}

} // namespace

std::optional<std::uint64_t> evaluate_cfi(std::span<const DwarfOperation> expression, const Registers& registers,
                                          std::uint64_t frame_address, const StackMemory& memory) {
    std::vector<std::uint64_t> values;
    for (const DwarfOperation& operation : expression) {
        if (const auto operand = cfi_operand(operation, registers, frame_address)) {
            values.push_back(*operand);
            continue;
        }
        if (values.empty()) {
            return std::nullopt;
        }
        const std::uint64_t top = values.back();
        values.pop_back();
        std::optional<std::uint64_t> result;
        if (operation.code == DW_OP_drop) {
            continue;
        }
        if (operation.code == DW_OP_deref) {
            result = memory.word_at(top);
        } else if (operation.code == DW_OP_plus_uconst) {
            result = top + operation.first;
        } else if (!values.empty()) {
            result = cfi_arithmetic(operation.code, values.back(), top);
            values.pop_back();
        }
        if (!result) {
            return std::nullopt;
        }
        values.push_back(*result);
    }
    return values.empty() ? std::nullopt : std::optional(values.back());
}

} // namespace pmubench
