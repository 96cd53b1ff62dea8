#pragma once

namespace pmubench::test {

// What the machine under the tests can do, asked of the kernel and never of pmubench.
bool may_count();        // software events of its own processes, at least in user space
bool may_count_kernel(); // and in the kernel
bool may_count_cpus();   // whatever runs on a CPU
bool has_working_pmu();  // cycles open, and move

} // namespace pmubench::test
