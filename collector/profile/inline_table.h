#pragma once

#include "collector/profile/line_table.h"

#include <vector>

namespace pmubench {

// A call that the compiler replaced with the code of its callee.
struct InlinedCall {
    std::uint64_t id = 0;
    SourceLine line; // its number is 0 when unknown
    bool operator==(const InlinedCall& other) const { return id == other.id; }
};

// The functions that were inlined at an address. libdw's own look-up goes through a whole unit each time.
class InlineTable {
  public:
    // Mangled where the compiler gave that form, and the outermost first.
    std::vector<std::string_view> find(const UnitPlace& place);
    std::vector<InlinedCall> calls_at(const UnitPlace& place); // the outermost first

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
    std::vector<std::uint64_t> entries_at(const UnitPlace& place);

    std::map<std::uint64_t, Unit> units_;
};

} // namespace pmubench
