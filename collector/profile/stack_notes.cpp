#include "collector/profile/stack_notes.h"

#include "analysis/base/text.h"
#include "analysis/model/executables.h"

#include <algorithm>
#include <fmt/core.h>

namespace pmubench {
namespace {

std::string perf_map_remedy(const Sites& sites) {
    const auto ran = [&](std::string_view start) {
        return std::ranges::any_of(sites, [&](const auto& site) { return site.first.module.starts_with(start); });
    };
    std::vector<std::string> remedies;
    if (ran("node") || ran("libnode")) {
        remedies.emplace_back("run node with --perf-basic-prof --interpreted-frames-native-stack");
    }
    if (ran("libjvm")) {
        remedies.emplace_back(
            "run java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer");
    }
    if (std::ranges::any_of(sites, [](const auto& site) { return translates_programs(site.first.module); })) {
        remedies.emplace_back("it is the program as Valgrind or QEMU has translated it");
    }
    return remedies.empty()
               ? "have the runtime write /tmp/perf-PID.map, as node does with --perf-basic-prof, java with "
                 "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, and python with -X perf"
               : join(remedies, "; ");
}

} // namespace

std::optional<std::string> describe_cut_stacks(StackEnds ends, std::size_t stack_bytes) {
    const double deep = ends[StackEnd::too_deep];
    const double cut = deep + ends[StackEnd::no_rule];
    const double all = cut + ends[StackEnd::whole];
    if (cut < 3 || cut < all / 100) {
        return std::nullopt;
    }
    constexpr std::size_t ample_bytes = 60 << 10;
    const std::string cause =
        2 * deep < cut
            ? "most lead through code without unwind tables or frame pointers; build it with "
              "-fasynchronous-unwind-tables, and run java with -XX:+PreserveFramePointer"
            : fmt::format("most are deeper than the {} KiB that a sample holds{}", stack_bytes >> 10U,
                          stack_bytes < ample_bytes ? "; raise `ulimit -l`, or lower --profile-frequency" : "");
    return fmt::format("{:.1f}% of the stacks were cut short, so outer callers read low: {}", 100 * cut / all, cause);
}

std::optional<std::string> describe_anonymous_code(const Sites& sites, double samples) {
    const auto found = sites.find({MappedFile::anonymous, MappedFile::anonymous});
    const double anonymous = found != sites.end() ? found->second.hits.front().samples : 0;
    if (anonymous < 5 || anonymous < samples / 10) {
        return std::nullopt;
    }
    return fmt::format("{:.0f}% of the samples fell in generated code that has no names; {}", 100 * anonymous / samples,
                       perf_map_remedy(sites));
}

} // namespace pmubench
