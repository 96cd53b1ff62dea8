#pragma once

#include "collector/system/process_tree.h"

namespace pmubench {

// For a subreaper, to which every process that loses its parent falls.

// Reaps the children that have ended, and tells whether any is left.
bool has_living_children();

// Watches the descendants that a command has left, from `at_exit` on, until it is plain whether they are at work.
// One that is only starting or ending is not.
bool are_at_work(const TreeActivity& at_exit, double command_cpu_seconds);

// Ends all children, and theirs: SIGTERM first, SIGKILL half a second later. `group` is a process group among them,
// or 0. Gives up on what cannot be killed, such as a process of another user. SIGCHLD must be blocked.
void end_children(pid_t group);

} // namespace pmubench
