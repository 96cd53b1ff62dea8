#include "collector/harness/callgrind_dump.h"
#include "tests/fuzz/fuzz.h"

namespace pmubench {

// A file that callgrind wrote.
void fuzz(std::string_view input) {
    TextInput text(std::string(input), "dump");
    const auto place_of = [](const std::string&, std::uint64_t address) { return address % 16; };
    if (const auto dump = read_callgrind_dump(text, place_of)) {
        for (const CallgrindDump::Context& context : dump->contexts) {
            require(!context.functions.empty() && !context.costs.empty(), "a context has a function and a cost");
        }
    }
}

} // namespace pmubench
