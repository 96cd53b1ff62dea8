#include "collector/profile/code/jump_tables.h"

#include <array>
#include <cstring>

namespace pmubench {
namespace {

constexpr std::size_t reach_of_a_table_step = 16; // instructions

class TableTracker {
  public:
    void follow(const Instruction& instruction) {
        using Flow = Instruction::Flow;
        using Kind = TableStep::Kind;
        const TableStep& step = instruction.step;
        ++now_;
        if (step.kind == Kind::compare) {
            bound_ = step.value;
            compared_at_ = now_;
        } else if (instruction.flow != Flow::next && instruction.flow != Flow::branch && step.kind == Kind::none) {
            compared_at_ = 0;
        }
        if (step.destination == TableStep::no_register) {
            return;
        }
        Held& destination = held_[step.destination];
        switch (step.kind) {
        case Kind::address: destination = {step.value, now_}; break;
        case Kind::offset: // a page and the rest of an address
            if (held_[step.first].is_page) {
                destination = {held_[step.first].address + step.value, now_};
            }
            return;
        case Kind::load: load(step); break;
        case Kind::add: add(step); break;
        default: break;
        }
        destination.is_page = step.kind == Kind::address ? step.value % 4096 == 0 : destination.is_page;
    }

    std::optional<JumpTable> table_in(std::uint8_t name) const {
        return is_recent(held_[name].loaded_at) ? held_[name].entry_of : std::nullopt;
    }

  private:
    // An address outlasts other writes to its register: it is often set before a loop, and the code between the two
    // may lie on another path.
    struct Held {
        std::uint64_t address = 0;
        std::size_t set_at = 0, loaded_at = 0;
        std::optional<JumpTable> entry_of;
        bool is_page = false;
    };

    bool is_recent(std::size_t time) const { return time > 0 && now_ - time <= reach_of_a_table_step; }

    void load(const TableStep& step) {
        const Held& base = held_[held_[step.second].set_at > held_[step.first].set_at ? step.second : step.first];
        const bool is_known = base.set_at > 0 || step.first == TableStep::no_register;
        const bool is_entry = is_known && step.bytes > 0 && step.bytes <= sizeof(std::uint64_t);
        // Any byte is a plausible entry, whereas a table of wide ones shows its own end.
        const bool is_bounded = step.bytes < 4 && is_recent(compared_at_) && bound_ < UINT64_MAX;
        const JumpTable table{.address = base.address + step.value,
                              .most_entries = is_bounded ? bound_ + 1 : UINT64_MAX,
                              .entry_bytes = step.bytes,
                              .is_signed = step.is_signed};
        held_[step.destination].entry_of = is_entry ? std::optional(table) : std::nullopt;
        held_[step.destination].loaded_at = now_;
    }

    void add(const TableStep& step) {
        const bool second_is_entry = held_[step.second].loaded_at > held_[step.first].loaded_at;
        const Held& base = held_[second_is_entry ? step.first : step.second];
        std::optional<JumpTable> table = table_in(second_is_entry ? step.second : step.first);
        if (table && base.set_at > 0) {
            table->base = base.address;
            table->shift = step.shift;
            table->is_signed |= step.is_signed;
            held_[step.destination].entry_of = table;
            held_[step.destination].loaded_at = now_;
        }
    }

    std::array<Held, TableStep::registers> held_{};
    std::size_t now_ = 0, compared_at_ = 0;
    std::uint64_t bound_ = 0;
};

} // namespace

std::uint64_t JumpTable::target_of(std::string_view entry) const {
    std::uint64_t value = 0;
    std::memcpy(&value, entry.data(), entry_bytes);
    const std::uint64_t sign = is_signed ? std::uint64_t{1} << (8 * entry_bytes - 1) : 0;
    return base + (((value ^ sign) - sign) << shift);
}

std::map<std::size_t, JumpTable> guess_jump_tables(const std::vector<Instruction>& instructions) {
    std::map<std::size_t, JumpTable> tables;
    TableTracker tracker;
    for (std::size_t index = 0; index < instructions.size(); ++index) {
        tracker.follow(instructions[index]);
        if (instructions[index].flow == Instruction::Flow::computed_jump) {
            if (const auto table = tracker.table_in(instructions[index].step.destination)) {
                tables.emplace(index, *table);
            }
        }
    }
    return tables;
}

} // namespace pmubench
