#include "collector/profile/code/flow_graph.h"
#include "collector/profile/code/loop_nest.h"
#include "collector/profile/code_hash.h"
#include "collector/profile/x86_instruction.h"
#include "tests/fuzz/fuzz.h"

#include <elf.h>

#include <algorithm>

namespace pmubench {

// The machine code of a function.
void fuzz(std::string_view input) {
    if (const auto instruction = decode_x86(input)) {
        require(instruction->length > 0 && instruction->length <= input.size(), "an instruction lies in the code");
        require(instruction->address == X86Instruction::Address::none ||
                    instruction->address_at + instruction->address_bytes <= instruction->length,
                "an address lies in its instruction");
    }
    const auto symbol_at = [](std::uint64_t address) { return address % 2 == 0 ? "callee" : ""; };
    for (const unsigned machine : {EM_X86_64, EM_AARCH64}) {
        code_hash(placeless_code(input, 0x401000, {machine, 0x400000, 0x500000, symbol_at}));
        const CodeImage image{machine, [&](std::uint64_t at) { return input.substr(std::min(at, input.size())); }};
        const FlowGraph graph = flow_graph_of(image, {{0, input.size() / 2}, {input.size() / 3, input.size()}});
        const LoopNest nest = loop_nest_of(graph.successors, graph.entries);
        for (std::size_t loop = 0; loop < nest.loops.size(); ++loop) {
            require(nest.innermost[nest.loops[loop].header] == loop, "a header is in none of its inner loops");
        }
    }
}

} // namespace pmubench
