#include "analysis/base/text.h"
#include "collector/profile/perf_map.h"
#include "tests/fuzz/fuzz.h"

namespace pmubench {

// The text of /tmp/perf-PID.map.
void fuzz(std::string_view input) {
    const std::set<std::uint64_t> sampled{0, 0x100, 0x110, 0x200, UINT64_MAX};
    for (const auto& [address, name] : names_in_perf_map(input, sampled)) {
        require(sampled.contains(address), "only sampled addresses are named");
        require(name == valid_utf8(name), "a name is valid text");
    }
}

} // namespace pmubench
