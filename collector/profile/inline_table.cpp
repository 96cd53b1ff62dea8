#include "collector/profile/inline_table.h"

#include <algorithm>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <tuple>

namespace pmubench {
namespace {

bool may_hold_code(int tag) {
    return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block ||
           tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

std::string_view inlined_function_name(Dwarf* dwarf, std::uint64_t entry_offset) {
    Dwarf_Die entry{};
    dwarf_offdie(dwarf, entry_offset, &entry);
    for (const unsigned kind : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
        Dwarf_Attribute attribute{};
        if (const char* name = dwarf_formstring(dwarf_attr_integrate(&entry, kind, &attribute))) {
            return name;
        }
    }
    return {};
}

SourceLine line_of_inlined_call(Dwarf* dwarf, std::uint64_t entry_offset) {
    Dwarf_Die entry{};
    dwarf_offdie(dwarf, entry_offset, &entry);
    const auto number = [&](unsigned kind) {
        Dwarf_Attribute attribute{};
        Dwarf_Word value = 0;
        return dwarf_formudata(dwarf_attr(&entry, kind, &attribute), &value) == 0 ? static_cast<int>(value) : 0;
    };
    Dwarf_Die unit{};
    Dwarf_Files* files = nullptr;
    dwarf_getsrcfiles(dwarf_diecu(&entry, &unit, nullptr, nullptr), &files, nullptr);
    const char* path = dwarf_filesrc(files, number(DW_AT_call_file), nullptr, nullptr);
    return {path != nullptr ? path : "", number(DW_AT_call_line), number(DW_AT_call_column)};
}

} // namespace

InlineTable::Unit InlineTable::read_unit(const UnitPlace& place) {
    Unit unit;
    std::vector<std::pair<Dwarf_Die, std::uint32_t>> scopes(1, {{}, none});
    dwarf_offdie(place.dwarf, place.unit_offset, &scopes.front().first);
    while (!scopes.empty()) {
        auto [entry, within] = scopes.back();
        scopes.pop_back();
        for (int found = dwarf_child(&entry, &entry); found == 0; found = dwarf_siblingof(&entry, &entry)) {
            const int tag = dwarf_tag(&entry);
            std::uint32_t call = tag == DW_TAG_subprogram ? none : within;
            if (Dwarf_Addr low = 1; tag == DW_TAG_subprogram && dwarf_lowpc(&entry, &low) == 0 && low == 0) {
                continue; // the linker leaves discarded code at 0
            }
            if (tag == DW_TAG_inlined_subroutine) {
                call = static_cast<std::uint32_t>(unit.calls.size());
                unit.calls.push_back({dwarf_dieoffset(&entry), within});
                Dwarf_Addr base = 0;
                Dwarf_Addr start = 0;
                Dwarf_Addr end = 0;
                for (ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
                    if (start < end) {
                        unit.ranges.push_back({start, end, call});
                    }
                }
            }
            if (may_hold_code(tag) && dwarf_haschildren(&entry) > 0) {
                scopes.emplace_back(entry, call);
            }
        }
    }
    std::ranges::sort(unit.ranges, {}, [](const Range& range) { return std::tuple(range.start, range.call); });
    for (std::uint32_t index = 1; index < unit.ranges.size(); ++index) {
        std::uint32_t before = index - 1;
        while (before != none && unit.ranges[before].end <= unit.ranges[index].start) {
            before = unit.ranges[before].before;
        }
        unit.ranges[index].before = before;
    }
    return unit;
}

std::vector<std::uint64_t> InlineTable::entries_at(const UnitPlace& place) {
    const auto [entry, is_new] = units_.try_emplace(place.unit_offset);
    const Unit& unit = is_new ? entry->second = read_unit(place) : entry->second;
    const auto after = std::ranges::upper_bound(unit.ranges, place.address, {}, &Range::start);
    auto range = after == unit.ranges.begin() ? none : static_cast<std::uint32_t>(after - unit.ranges.begin() - 1);
    while (range != none && unit.ranges[range].end <= place.address) {
        range = unit.ranges[range].before;
    }
    std::vector<std::uint64_t> entries;
    for (auto call = range == none ? none : unit.ranges[range].call; call != none; call = unit.calls[call].within) {
        entries.push_back(unit.calls[call].entry_offset);
    }
    std::ranges::reverse(entries);
    return entries;
}

std::vector<std::string_view> InlineTable::find(const UnitPlace& place) {
    std::vector<std::string_view> names;
    for (const std::uint64_t entry : entries_at(place)) {
        if (const auto name = inlined_function_name(place.dwarf, entry); !name.empty()) {
            names.push_back(name);
        }
    }
    return names;
}

std::vector<InlinedCall> InlineTable::calls_at(const UnitPlace& place) {
    std::vector<InlinedCall> calls;
    for (const std::uint64_t entry : entries_at(place)) {
        calls.push_back({entry, line_of_inlined_call(place.dwarf, entry)});
    }
    return calls;
}

} // namespace pmubench
