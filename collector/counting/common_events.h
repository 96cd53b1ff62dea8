#pragma once

#include "collector/system/kernel.h"

#include <string_view>

namespace pmubench {

// Whether `cause_common_events` is sure to move this event, so that a count of 0 shows a dead counter.
bool is_common_event(std::string_view name, const perf_event_attr& attr);

// Under a millisecond of loads, stores and branches that miss the caches, the TLB and the predictor, in user space.
void cause_common_events();

} // namespace pmubench
