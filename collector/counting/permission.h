#pragma once

#include "collector/counting/probe.h"

namespace pmubench {

// What this process may count, and what stands in the way of more.
struct Permission {
    Privilege privilege = Privilege::none;
    std::optional<double> paranoid; // none where the kernel has no such setting

    Permission(Privilege found, const Host& host);

    // Whether a lower level would help, and not only a change to a container or a security policy.
    bool is_limited_by_level() const;
    // Why perf_event refuses an event, and what to do.
    std::string remedy() const;
};

} // namespace pmubench
