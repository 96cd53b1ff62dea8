#include "collector/system/kernel.h"

#include "analysis/base/descriptor.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace pmubench {
namespace {

class LinuxKernel final : public Kernel {
  public:
    int open(const perf_event_attr& attr, const Target& target, int leader) override {
        const bool of_cgroup = !target.cgroup.empty();
        const Descriptor cgroup(of_cgroup ? ::open(target.cgroup.c_str(), O_RDONLY | O_CLOEXEC) : -1);
        if (of_cgroup && !cgroup) {
            return -errno;
        }
        perf_event_attr sized = attr; // the kernel writes to it when it fails with E2BIG
        sized.size = sizeof sized;
        const long descriptor = syscall(SYS_perf_event_open, &sized, of_cgroup ? cgroup.get() : target.task, target.cpu,
                                        leader, PERF_FLAG_FD_CLOEXEC | (of_cgroup ? PERF_FLAG_PID_CGROUP : 0));
        return descriptor < 0 ? -errno : static_cast<int>(descriptor);
    }

    void set_enabled(int descriptor, bool enabled) override {
        ioctl(descriptor, enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
    }

    Count read(int descriptor) override {
        Count count;
        return ::read(descriptor, &count, sizeof count) == sizeof count ? count : Count{};
    }

    void close(int descriptor) override { ::close(descriptor); }

    std::optional<CpuSet> move_to(const CpuSet& cpus) override {
        const CpuSet before = CpuSet::of_this_thread();
        return cpus.apply() ? std::optional(before) : std::nullopt;
    }
};

} // namespace

Kernel& system_kernel() {
    static LinuxKernel kernel;
    return kernel;
}

} // namespace pmubench
