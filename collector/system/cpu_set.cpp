#include "collector/system/cpu_set.h"

#include "analysis/base/error.h"
#include "analysis/base/text.h"

#include <fmt/core.h>

#include <charconv>

namespace pmubench {

CpuSet CpuSet::parse(std::string_view list) {
    const auto refuse = [list] {
        return Error(fmt::format("'{}' is not a list of CPUs such as 2 or 0,4-7", printable(list)));
    };
    const auto number = [&refuse](std::string_view text) {
        text = trim(text);
        std::size_t cpu = 0;
        const auto parsed = std::from_chars(text.data(), text.data() + text.size(), cpu);
        if (parsed.ec != std::errc{} || parsed.ptr != text.data() + text.size() || cpu >= most_cpus) {
            throw refuse();
        }
        return cpu;
    };
    CpuSet set;
    for (const std::string_view range : split(list, ',')) {
        const std::size_t dash = range.find('-');
        const std::size_t first = number(range.substr(0, dash));
        const std::size_t last = dash == std::string_view::npos ? first : number(range.substr(dash + 1));
        if (last < first) {
            throw refuse();
        }
        for (std::size_t cpu = first; cpu <= last; ++cpu) {
            CPU_SET_S(cpu, sizeof set.sets_, set.sets_);
        }
    }
    if (set.empty()) {
        throw refuse();
    }
    return set;
}

CpuSet CpuSet::of_this_thread() {
    CpuSet set;
    if (sched_getaffinity(0, sizeof set.sets_, set.sets_) != 0) {
        throw Error::from_errno("cannot read which CPUs pmubench may use", ExitCode::failed);
    }
    return set;
}

std::vector<int> CpuSet::numbers() const {
    std::vector<int> cpus;
    for (int cpu = 0; cpu < most_cpus; ++cpu) {
        if (CPU_ISSET_S(cpu, sizeof sets_, sets_)) {
            cpus.push_back(cpu);
        }
    }
    return cpus;
}

} // namespace pmubench
