#pragma once

#include "collector/profile/registers.h"

#include <cstdint>
#include <linux/perf_event.h>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace pmubench {

// The parser relies on this layout, with `sample_id_all`. Events of variable period add PERF_SAMPLE_PERIOD.
inline constexpr std::uint64_t sample_fields =
    PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;

// Events with stacks add these, and so always the period.
inline constexpr std::uint64_t stack_sample_fields =
    PERF_SAMPLE_PERIOD | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;

// Where a thread was in user space.
struct UserState {
    Registers registers{};
    std::string stack; // from the stack pointer up
};

struct SampleRecord {
    std::uint64_t event_id = 0, address = 0;
    std::uint64_t period = 0; // 0 when the event's period is fixed
    bool in_user_space = true;
    std::shared_ptr<const UserState> user; // null without stacks, and in a 32-bit process
};
struct MappingRecord {
    std::uint64_t start = 0, length = 0, file_offset = 0;
    std::string path;
    std::string build_id; // raw bytes; empty when the kernel gave none
};
struct ExecRecord {};
struct ForkRecord {
    std::uint32_t parent = 0; // equal to the record's process for a new thread
};
struct ExitRecord {};
struct LostRecord {
    std::uint64_t count = 0;
};
struct ThrottleRecord {};
struct SwitchRecord {
    enum class Kind : std::uint8_t { resumed, blocked, preempted };
    Kind kind = Kind::resumed;
};
struct RegionRecord { // ours, not the kernel's
    bool inside = false;
};

struct Record {
    std::uint64_t time = 0;
    std::uint32_t process = 0;
    std::variant<SampleRecord, MappingRecord, ExecRecord, ForkRecord, ExitRecord, LostRecord, ThrottleRecord,
                 SwitchRecord, RegionRecord>
        body;
    std::uint32_t thread = 0; // of a sample or a switch
};

// Appends the records of the kinds above and skips the others. False when the bytes are damaged; the records
// before the damage are kept.
bool parse_records(std::string_view bytes, std::vector<Record>& records);

} // namespace pmubench
