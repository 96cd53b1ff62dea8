#include "collector/profile/records.h"

#include <cstring>

namespace pmubench {
namespace {

// These mirror the layouts in perf_event_open(2).
struct WireSample {
    std::uint64_t id, address;
    std::uint32_t process, thread;
    std::uint64_t time;
};
struct WireMapping {
    std::uint32_t process, thread;
    std::uint64_t start, length, file_offset;
    std::uint8_t build_id_size, reserved[3];
    char build_id[20];
    std::uint32_t protection, flags;
};
struct WireTask {
    std::uint32_t process, parent, thread, parent_thread;
};
struct WireLost {
    std::uint64_t id, count;
};
struct WireTrailer { // ends every record but a sample
    std::uint32_t process, thread;
    std::uint64_t time, id;
};

template <class Wire> bool take_wire(std::string_view& bytes, Wire& wire) {
    if (bytes.size() < sizeof wire) {
        return false;
    }
    std::memcpy(&wire, bytes.data(), sizeof wire);
    bytes.remove_prefix(sizeof wire);
    return true;
}

bool parse_user_state(std::string_view body, SampleRecord& sample) {
    std::uint64_t abi = 0;
    if (!take_wire(body, abi) || abi != PERF_SAMPLE_REGS_ABI_64) {
        return true;
    }
    auto user = std::make_shared<UserState>();
    for (const std::uint8_t number : cpu_registers::in_sampled_order) {
        if (!take_wire(body, user->registers[number])) {
            return false;
        }
    }
    // The room for the stack is followed by how much of it was filled.
    std::uint64_t room = 0;
    std::uint64_t filled = 0;
    if (!take_wire(body, room) || room > body.size()) {
        return false;
    }
    std::string_view rest = body.substr(room);
    if (room > 0 && (!take_wire(rest, filled) || filled > room)) {
        return false;
    }
    user->stack = body.substr(0, filled);
    sample.user = std::move(user);
    return true;
}

SwitchRecord switch_record_of(std::uint16_t misc) {
    return {(misc & PERF_RECORD_MISC_SWITCH_OUT) == 0           ? SwitchRecord::Kind::resumed
            : (misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) == 0 ? SwitchRecord::Kind::blocked
                                                                : SwitchRecord::Kind::preempted};
}

bool parse_sample_record(std::uint16_t misc, std::string_view body, std::vector<Record>& records) {
    WireSample wire{};
    if (!take_wire(body, wire)) {
        return false;
    }
    SampleRecord sample{wire.id, wire.address, 0, (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER};
    take_wire(body, sample.period);
    if (!parse_user_state(body, sample)) {
        return false;
    }
    records.push_back({wire.time, wire.process, std::move(sample), wire.thread});
    return true;
}

bool parse_mapping_record(std::uint16_t misc, std::string_view body, std::uint64_t time, std::vector<Record>& records) {
    WireMapping wire{};
    if (!take_wire(body, wire) || wire.start + wire.length < wire.start) {
        return false;
    }
    MappingRecord mapping{wire.start, wire.length, wire.file_offset, std::string(body.substr(0, body.find('\0')))};
    if ((misc & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
        if (wire.build_id_size > sizeof wire.build_id) {
            return false;
        }
        mapping.build_id.assign(wire.build_id, wire.build_id_size);
    }
    records.push_back({time, wire.process, std::move(mapping)});
    return true;
}

bool parse_task_record(bool is_fork, std::string_view body, std::uint64_t time, std::vector<Record>& records) {
    WireTask wire{};
    if (!take_wire(body, wire)) {
        return false;
    }
    if (is_fork) {
        records.push_back({time, wire.process, ForkRecord{wire.parent}});
    } else {
        records.push_back({time, wire.process, ExitRecord{}});
    }
    return true;
}

bool parse_side_record(const perf_event_header& header, std::string_view body, std::vector<Record>& records) {
    WireTrailer trailer{};
    if (body.size() < sizeof trailer) {
        return false;
    }
    std::memcpy(&trailer, body.data() + body.size() - sizeof trailer, sizeof trailer);
    body.remove_suffix(sizeof trailer);
    switch (header.type) {
    case PERF_RECORD_MMAP2: return parse_mapping_record(header.misc, body, trailer.time, records);
    case PERF_RECORD_FORK: return parse_task_record(true, body, trailer.time, records);
    case PERF_RECORD_EXIT: return parse_task_record(false, body, trailer.time, records);
    case PERF_RECORD_COMM:
        if ((header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) {
            records.push_back({trailer.time, trailer.process, ExecRecord{}});
        }
        return true;
    case PERF_RECORD_THROTTLE: records.push_back({trailer.time, trailer.process, ThrottleRecord{}}); return true;
    case PERF_RECORD_SWITCH:
        records.push_back({trailer.time, trailer.process, switch_record_of(header.misc), trailer.thread});
        return true;
    case PERF_RECORD_LOST: {
        WireLost lost{};
        if (!take_wire(body, lost)) {
            return false;
        }
        records.push_back({trailer.time, trailer.process, LostRecord{lost.count}});
        return true;
    }
    default: return true;
    }
}

} // namespace

bool parse_records(std::string_view bytes, std::vector<Record>& records) {
    while (!bytes.empty()) {
        perf_event_header header{};
        if (!take_wire(bytes, header) || header.size < sizeof header || header.size - sizeof header > bytes.size()) {
            return false;
        }
        const std::string_view body = bytes.substr(0, header.size - sizeof header);
        bytes.remove_prefix(body.size());
        if (!(header.type == PERF_RECORD_SAMPLE ? parse_sample_record(header.misc, body, records)
                                                : parse_side_record(header, body, records))) {
            return false;
        }
    }
    return true;
}

} // namespace pmubench
