#pragma once

#include "collector/profile/line_table.h"

#include <vector>

namespace pmubench {

// The functions that were inlined at an address. libdw's own look-up goes through a whole unit each time.
class InlineTable {
  public:
    // Mangled where the compiler gave that form, and the outermost first.
    std::vector<std::string_view> find(const UnitPlace& place);

  private:
    static constexpr std::uint32_t none = UINT32_MAX;
    struct Call {
        std::uint64_t entry_offset = 0;
        std::uint32_t within = none;
    };
    struct Range {
        std::uint64_t start = 0, end = 0;
        std::uint32_t call = 0;
        std::uint32_t before = none; // the nearest earlier range that was still open at its start
    };
    struct Unit {
        std::vector<Call> calls;
        std::vector<Range> ranges; // by start, and the outer first
    };
    static Unit read_unit(const UnitPlace& place);

    std::map<std::uint64_t, Unit> units_;
};

} // namespace pmubench
