#pragma once

#include "collector/spawn/channel.h"

namespace pmubench {

// The life of the spawner process: it carries out launches until pmubench hangs up or dies.
// One that `will_measure` gets ready for that at once, while pmubench is still busy.
[[noreturn]] void serve_launches(const Channel& channel, Kernel& kernel, pid_t parent, bool will_measure);

} // namespace pmubench
