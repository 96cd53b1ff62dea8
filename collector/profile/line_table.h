#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

struct Dwarf;
struct Dwfl_Module;

namespace pmubench {

struct SourceLine {
    std::string_view path;
    int number = 0, column = 0;
};

// An address as the debug information has it, and the compilation unit that holds it.
struct UnitPlace {
    Dwarf* dwarf = nullptr;
    std::uint64_t unit_offset = 0, address = 0;
};

// libdw's own look-up needs .debug_aranges, which clang does not write.
class LineTable {
  public:
    explicit LineTable(Dwfl_Module* module);

    std::optional<SourceLine> find(std::uint64_t address) const;
    std::optional<UnitPlace> unit_of(std::uint64_t address) const;

  private:
    struct UnitRange {
        std::uint64_t end = 0, unit_offset = 0;
    };
    Dwarf* dwarf_ = nullptr;
    std::uint64_t bias_ = 0;
    std::map<std::uint64_t, UnitRange> ranges_; // by start
};

} // namespace pmubench
