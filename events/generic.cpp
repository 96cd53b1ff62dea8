// libpfm4 knows most of these too, but it lacks some of perf's spellings and takes 2 ms to start.
#include "events/generic.h"

#include "analysis/base/text.h"
#include "analysis/model/ratios.h"

#include <array>
#include <charconv>
#include <fmt/core.h>
#include <span>

namespace pmubench {
namespace {

struct GenericEvent {
    const char* name;
    perf_type_id type;
    std::uint64_t config;
    const char* description;
};

constexpr std::array<GenericEvent, 20> generic_event_table{{
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, "core clock cycles"},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, "instructions retired"},
    {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "branch instructions retired"},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, "mispredicted branches"},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, "cache accesses; the level varies by CPU"},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, "cache misses; the level varies by CPU"},
    {"bus-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES, "bus clock cycles"},
    {"ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES, "cycles at the nominal frequency"},
    {"stalled-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND,
     "cycles with the front end stalled"},
    {"stalled-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND,
     "cycles with the back end stalled"},
    {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, "time on a CPU, by the task's clock"},
    {"cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, "time on a CPU, by the CPU's clock"},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, "page faults"},
    {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN, "page faults served from memory"},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ, "page faults that waited for storage"},
    {"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, "times that a thread left its CPU"},
    {"cpu-migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS, "moves from one CPU to another"},
    {"alignment-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS, "unaligned accesses fixed by the kernel"},
    {"emulation-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS, "instructions emulated by the kernel"},
    {"cgroup-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CGROUP_SWITCHES, "context switches to another cgroup"},
}};

// perf's spellings of each part of a cache event, in the order of the kernel's codes. The usual one is first.
constexpr std::array<std::string_view, 7> cache_spellings{"L1-dcache l1-d l1d L1-data",
                                                          "L1-icache l1-i l1i L1-instruction",
                                                          "LLC",
                                                          "dTLB d-tlb Data-TLB",
                                                          "iTLB i-tlb Instruction-TLB",
                                                          "branch bpu btb bpc",
                                                          "node"};
constexpr std::array<std::string_view, 3> cache_operation_spellings{"load loads read", "store stores write",
                                                                    "prefetch prefetches"};
constexpr std::array<std::string_view, 2> cache_result_spellings{"refs Reference ops access", "misses miss"};

// Takes a word, and the hyphen after it, off the front of the text.
std::optional<std::uint64_t> take_cache_word(std::string_view& text, std::span<const std::string_view> spellings) {
    for (std::size_t code = 0; code < spellings.size(); ++code) {
        for (const std::string_view word : split(spellings[code], ' ')) {
            if (equals_ignoring_case(text.substr(0, word.size()), word) &&
                (text.size() == word.size() || (text[word.size()] == '-' && text.size() > word.size() + 1))) {
                text.remove_prefix(std::min(text.size(), word.size() + 1));
                return code;
            }
        }
    }
    return std::nullopt;
}

std::optional<std::uint64_t> cache_event_config(std::string_view name) {
    const std::optional<std::uint64_t> cache = take_cache_word(name, cache_spellings);
    const std::optional<std::uint64_t> operation = take_cache_word(name, cache_operation_spellings);
    const std::optional<std::uint64_t> result = take_cache_word(name, cache_result_spellings);
    if (!cache || !name.empty() || (!operation && !result)) {
        return std::nullopt;
    }
    return *cache | operation.value_or(0) << 8 | result.value_or(0) << 16;
}

} // namespace

std::optional<std::uint64_t> parse_code(std::string_view text, int base) {
    if (text.starts_with("0x") || text.starts_with("0X")) {
        text.remove_prefix(2);
        base = 16;
    }
    std::uint64_t code = 0;
    const auto end = std::from_chars(text.data(), text.data() + text.size(), code, base);
    return end.ec == std::errc() && end.ptr == text.data() + text.size() ? std::optional(code) : std::nullopt;
}

std::optional<perf_event_attr> encode_generic(std::string_view name) {
    const std::string_view synonym = event_synonym(name);
    for (const GenericEvent& event : generic_event_table) {
        if (equals_ignoring_case(name, event.name) || synonym == event.name) {
            return event_attr(event.type, event.config);
        }
    }
    if (name.starts_with("idle-cycles-")) {
        return encode_generic(fmt::format("stalled{}", name.substr(name.find('-'))));
    }
    if (const auto config = cache_event_config(name)) {
        return event_attr(PERF_TYPE_HW_CACHE, *config);
    }
    if (const auto code = name.starts_with('r') ? parse_code(name.substr(1), 16) : std::nullopt) {
        return event_attr(PERF_TYPE_RAW, *code);
    }
    return std::nullopt;
}

std::vector<EventDescription> generic_events() {
    std::vector<EventDescription> events;
    events.reserve(generic_event_table.size());
    for (const GenericEvent& event : generic_event_table) {
        events.push_back({event.name, event.type == PERF_TYPE_HARDWARE ? EventKind::hardware : EventKind::software,
                          event.description});
    }
    const std::array<const char*, 7> caches{"the L1 data cache",    "the L1 instruction cache", "the last-level cache",
                                            "the data TLB",         "the instruction TLB",      "the branch predictor",
                                            "the local memory node"};
    for (std::size_t cache = 0; cache < caches.size(); ++cache) {
        const std::string_view prefix = split(cache_spellings[cache], ' ').front();
        const bool only_read = prefix == "L1-icache" || prefix == "iTLB" || prefix == "branch";
        for (std::size_t operation = 0; operation < (only_read ? 1 : cache_operation_spellings.size()); ++operation) {
            const std::vector<std::string_view> words = split(cache_operation_spellings[operation], ' ');
            events.push_back({fmt::format("{}-{}", prefix, words[1]), EventKind::cache,
                              fmt::format("{} in {}", words[1], caches[cache])});
            events.push_back({fmt::format("{}-{}-misses", prefix, words[0]), EventKind::cache,
                              fmt::format("{} that miss {}", words[1], caches[cache])});
        }
    }
    return events;
}

} // namespace pmubench
