#include "tests/support/this_machine.h"

#include "analysis/base/descriptor.h"

#include <linux/perf_event.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace pmubench::test {
namespace {

Descriptor open_plainly(std::uint32_t type, std::uint64_t config, bool with_kernel, pid_t task = 0, int cpu = -1) {
    perf_event_attr attr{.type = type, .size = sizeof attr, .config = config};
    attr.exclude_kernel = attr.exclude_hv = !with_kernel;
    return Descriptor(static_cast<int>(syscall(SYS_perf_event_open, &attr, task, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

} // namespace

bool may_count() {
    return open_plainly(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, false).get() >= 0;
}

bool may_count_kernel() {
    return open_plainly(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, true).get() >= 0;
}

bool may_count_cpus() {
    return open_plainly(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, false, -1, sched_getcpu()).get() >= 0;
}

// On a hybrid CPU the event runs on one core type only, so every CPU gets a visit.
bool has_working_pmu() {
    const Descriptor counter = open_plainly(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, false);
    cpu_set_t allowed{};
    sched_getaffinity(0, sizeof allowed, &allowed);
    std::uint64_t cycles = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE && read(counter.get(), &cycles, sizeof cycles) > 0 && cycles == 0; ++cpu) {
        cpu_set_t one{};
        CPU_SET(cpu, &one);
        sched_setaffinity(0, sizeof one, &one);
    }
    sched_setaffinity(0, sizeof allowed, &allowed);
    return cycles > 0;
}

} // namespace pmubench::test
