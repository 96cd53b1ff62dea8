#include "collector/profile/x86_instruction.h"

#include "collector/profile/code/disassemblers.h"

#include <Zydis/Zydis.h>

namespace pmubench {

std::optional<X86Instruction> decode_x86(std::string_view code) {
    using Address = X86Instruction::Address;
    static const auto set_up = reinterpret_cast<decltype(&ZydisDecoderInit)>(zydis_function("ZydisDecoderInit"));
    static const auto decode =
        reinterpret_cast<decltype(&ZydisDecoderDecodeInstruction)>(zydis_function("ZydisDecoderDecodeInstruction"));
    ZydisDecoder decoder;
    ZydisDecodedInstruction found;
    set_up(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (const ZyanStatus status = decode(&decoder, nullptr, code.data(), code.size(), &found); ZYAN_FAILED(status)) {
        return code.empty() || status == ZYDIS_STATUS_NO_MORE_DATA ? std::nullopt : std::optional(X86Instruction{1});
    }
    const auto& raw = found.raw;
    if (raw.imm[0].is_relative != 0 && found.mnemonic != ZYDIS_MNEMONIC_XBEGIN) { // stored hashes keep its operand
        return X86Instruction{found.length, Address::branch, raw.imm[0].offset, raw.imm[0].size / 8U};
    }
    if (raw.disp.size == 32 && (found.attributes & ZYDIS_ATTRIB_HAS_MODRM) != 0) {
        const bool relative = raw.modrm.mod == 0 && raw.modrm.rm == 5;
        return X86Instruction{found.length, relative ? Address::relative_data : Address::maybe_absolute,
                              raw.disp.offset, 4};
    }
    return X86Instruction{found.length};
}

} // namespace pmubench
