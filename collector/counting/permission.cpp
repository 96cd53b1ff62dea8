#include "collector/counting/permission.h"

#include "analysis/base/file.h"
#include "analysis/base/text.h"

#include <fmt/core.h>

namespace pmubench {

Permission::Permission(Privilege found, const Host& host)
    : privilege(found),
      paranoid(parse_number(read_setting(host.root + "/proc/sys/kernel/perf_event_paranoid").value_or(""))) {}

// Up to level 2 anyone may count user space, and up to level 1 the kernel too.
bool Permission::is_limited_by_level() const {
    return privilege != Privilege::kernel && paranoid > (privilege == Privilege::none ? 2 : 1);
}

std::string Permission::remedy() const {
    if (!paranoid) {
        return "this kernel or sandbox has no perf_event";
    }
    const char* advice = is_limited_by_level() ? "; run `sudo sysctl kernel.perf_event_paranoid=1`"
                         : privilege == Privilege::kernel
                             ? ", but the kernel keeps this event for root, or for level -1"
                             : ", so a container or a security policy forbids it; grant CAP_PERFMON (docker run "
                               "--cap-add PERFMON)";
    return fmt::format("perf_event_paranoid is {:g}{}", *paranoid, advice);
}

} // namespace pmubench
