#include "collector/profile/code/code_image.h"

#include <elf.h>

namespace pmubench {

void CodeImage::sweep(CodeRange range, const std::function<bool(const Instruction&)>& goes_on) const {
    if (machine != EM_X86_64 && machine != EM_AARCH64) {
        return;
    }
    const auto decode = machine == EM_X86_64 ? x86_instruction_at : arm64_instruction_at;
    const std::string_view code = bytes_from(range.address).substr(0, range.size);
    for (std::size_t at = 0;;) {
        const std::optional<Instruction> instruction = decode(code.substr(at), range.address + at);
        if (!instruction || !goes_on(*instruction)) {
            return;
        }
        at += instruction->length;
    }
}

} // namespace pmubench
