#include "collector/counting/common_events.h"

#include "analysis/model/event_name.h"
#include "events/generic.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace pmubench {
namespace {

// Prefetches, other memory nodes, and misses of stores and of code depend too much on the CPU.
constexpr auto common_cache_events = std::to_array<std::string_view>(
    {"L1-dcache-loads", "L1-dcache-load-misses", "L1-dcache-stores", "L1-icache-loads", "LLC-loads", "LLC-load-misses",
     "dTLB-loads", "dTLB-load-misses", "dTLB-stores", "branch-loads", "branch-load-misses"});
constexpr auto common_preset_events = std::to_array<std::string_view>(
    {"branch-misses-taken", "branches-decoded", "branches-taken", "data-references", "dtlb-walks", "idle-slots",
     "idle-slots-backend", "idle-slots-frontend", "instruction-fetches", "instructions-decoded", "l1d-lines-in",
     "l1d-miss-cycles", "l2-lines-in", "mispredictions", "uops-issued", "uops-not-delivered", "uops-retired"});

bool is_common_generic(const perf_event_attr& attr) {
    return attr.type == PERF_TYPE_HARDWARE ||
           (attr.type == PERF_TYPE_HW_CACHE && std::ranges::any_of(common_cache_events, [&](std::string_view name) {
                return encode_generic(name).value_or(perf_event_attr{}).config == (attr.config & PERF_HW_EVENT_MASK);
            }));
}

void evict_from_caches([[maybe_unused]] const char* line) {
#if defined(__x86_64__)
    asm volatile("clflush (%0)\n\tmfence" : : "r"(line) : "memory");
#elif defined(__aarch64__)
    asm volatile("dc civac, %0\n\tdsb sy" : : "r"(line) : "memory");
#endif
}

} // namespace

// The name tells where a generic event has become a core type's own code.
bool is_common_event(std::string_view name, const perf_event_attr& attr) {
    const std::optional<perf_event_attr> generic = encode_generic(plain_name(name));
    return is_common_generic(attr) || (generic && is_common_generic(*generic)) ||
           std::ranges::count(common_preset_events, plain_name(name)) > 0;
}

void cause_common_events() {
    constexpr std::size_t pages = 64, accesses = 1024;
    const std::size_t size = pages * static_cast<std::size_t>(getpagesize());
    void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) {
        return;
    }
    std::uint64_t random = 1;
    for (std::size_t done = 0; done < accesses; ++done) {
        random = random * 6364136223846793005U + 1;
        char* place = static_cast<char*>(mapped) + (random >> 32) % size;
        volatile char& byte = *place;
        const char first = byte; // the first load from a page walks the tables
        evict_from_caches(place);
        if ((random >> 63) != 0) {
            byte = static_cast<char>(first + byte);
        }
    }
    munmap(mapped, size);
}

} // namespace pmubench
