#include "collector/profile/waits.h"

#include <algorithm>

namespace pmubench {
namespace {

bool starts_with_one_of(std::string_view text, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

// The lower, the sooner a place takes the blame.
enum class BlameRank : std::uint8_t { program, runtime_function, runtime_library };

BlameRank blame_rank_of(FilePlace place, const Tally& tally, const std::vector<Binary*>& binaries) {
    if (place == StackTally::cut_short || is_runtime_library(module_name(tally.files[place.file]))) {
        return BlameRank::runtime_library;
    }
    Binary* binary = binaries[place.file];
    const auto address = binary != nullptr ? binary->address_of(place.offset) : std::nullopt;
    const Symbol* symbol = address ? binary->symbol_at(*address) : nullptr;
    return symbol != nullptr && is_runtime_function(symbol->name) ? BlameRank::runtime_function : BlameRank::program;
}

} // namespace

bool is_runtime_library(std::string_view module) {
    return starts_with_one_of(module, {"libc.so", "libc-2.", "libpthread", "librt.so", "ld-linux", "ld-musl",
                                       "libstdc++.", "libc++.", "libgcc_s.", "libgomp.", "libomp.", "libiomp5.",
                                       "libstd-", MappedFile::vdso});
}

// For programs that hold these themselves: those linked statically, and those that did not inline them.
bool is_runtime_function(std::string_view mangled_name) {
    const bool is_c_library =
        starts_with_one_of(mangled_name, {"__", "_IO_", "pthread_", "sem_", "mtx_", "cnd_"}) ||
        std::ranges::count(std::initializer_list<std::string_view>{"syscall", "read", "write", "poll", "select",
                                                                   "epoll_wait", "sleep", "usleep", "nanosleep",
                                                                   "clock_nanosleep", "wait4", "waitpid", "fsync",
                                                                   "_start"},
                           mangled_name) > 0;
    // The body of a thread's lambda is often inlined into std::thread's own function, which ends in _M_run.
    const bool is_cpp_library = (starts_with_one_of(mangled_name, {"_ZSt", "_ZNSt", "_ZNKSt", "_ZN9__gnu_cxx"}) &&
                                 !mangled_name.ends_with("6_M_runEv")) ||
                                (mangled_name.starts_with("_ZL") && mangled_name.find("__gthread_") < 6);
    const bool is_rust_or_go = starts_with_one_of(mangled_name, {"_ZN3std", "_ZN4core", "runtime.", "syscall."});
    // gfortran names the procedures of a module __module_MOD_procedure.
    return (is_c_library && mangled_name.find("_MOD_") == std::string_view::npos) || is_cpp_library || is_rust_or_go;
}

void place_waits(Tally& tally, std::size_t event, Symbolizer& symbolizer) {
    const std::vector<StackTally::Node>& nodes = tally.stacks.nodes();
    std::vector<bool> is_on_a_stack(tally.files.size());
    std::vector<Binary*> binaries(tally.files.size());
    for (const StackTally::Node& node : nodes) {
        if (node.place != StackTally::cut_short && !is_on_a_stack[node.place.file]) {
            is_on_a_stack[node.place.file] = true;
            binaries[node.place.file] = symbolizer.binary_of(tally.files[node.place.file]);
        }
    }
    for (const auto& [end, hits] : tally.stacks.ends()) {
        if (end.event != event) {
            continue;
        }
        FilePlace blamed = nodes[end.node].place;
        BlameRank best = BlameRank::runtime_library;
        for (auto node = end.node; node != StackTally::no_caller && best != BlameRank::program;
             node = nodes[node].caller) {
            if (const BlameRank rank = blame_rank_of(nodes[node].place, tally, binaries); rank < best) {
                best = rank;
                blamed = nodes[node].place;
            }
        }
        EventHits& sum = tally.places[blamed];
        sum.resize(tally.outside_regions.size());
        sum[event] += hits;
    }
}

} // namespace pmubench
