#pragma once

#include <string_view>

namespace pmubench {

struct Profile;

// Whether a module is one of Valgrind's tools or QEMU, which run another program inside themselves.
bool translates_programs(std::string_view module);

// False when the executables are not two builds of the measured program: one is a tool that runs it, or the
// interpreter of another language. Their sizes then say nothing.
bool are_like_executables(const Profile& one, const Profile& other);

} // namespace pmubench
