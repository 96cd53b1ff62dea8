#include "collector/profile/line_table.h"

#include <elfutils/libdwfl.h>

namespace pmubench {

LineTable::LineTable(Dwfl_Module* module) {
    dwarf_ = dwfl_module_getdwarf(module, &bias_);
    Dwarf_CU* unit = nullptr;
    Dwarf_Die entry{};
    while (dwarf_ != nullptr && dwarf_get_units(dwarf_, unit, &unit, nullptr, nullptr, &entry, nullptr) == 0) {
        Dwarf_Addr base = 0;
        Dwarf_Addr start = 0;
        Dwarf_Addr end = 0;
        for (ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
            if (start != 0 && start < end) { // the linker leaves discarded code at 0
                ranges_.emplace(start, UnitRange{end, dwarf_dieoffset(&entry)});
            }
        }
    }
}

std::optional<UnitPlace> LineTable::unit_of(std::uint64_t address) const {
    address -= bias_;
    auto range = ranges_.upper_bound(address);
    if (range == ranges_.begin() || address >= (--range)->second.end) {
        return std::nullopt;
    }
    return UnitPlace{dwarf_, range->second.unit_offset, address};
}

std::optional<SourceLine> LineTable::find(std::uint64_t address) const {
    const auto place = unit_of(address);
    Dwarf_Die unit{};
    if (!place || dwarf_offdie(dwarf_, place->unit_offset, &unit) == nullptr) {
        return std::nullopt;
    }
    Dwarf_Line* line = dwarf_getsrc_die(&unit, place->address);
    const char* path = dwarf_linesrc(line, nullptr, nullptr);
    int number = 0;
    if (path == nullptr || dwarf_lineno(line, &number) != 0 || number == 0) {
        return std::nullopt;
    }
    int column = 0;
    dwarf_linecol(line, &column);
    return SourceLine{path, number, column};
}

} // namespace pmubench
