#include "analysis/model/executables.h"

#include "analysis/model/result.h"

#include <algorithm>
#include <set>

namespace pmubench {
namespace {

bool has_functions_in(const Profile& profile, std::string_view module) {
    return std::ranges::any_of(profile.functions,
                               [&](const ProfiledFunction& function) { return function.site.module == module; });
}

bool ran_generated_code(const Profile& profile) {
    return has_functions_in(profile, "[anonymous]") || has_functions_in(profile, "[jit]");
}

bool executables_share_a_function(const Profile& one, const Profile& other) {
    std::set<std::string_view> names;
    for (const ProfiledFunction& function : one.functions) {
        if (function.site.module == one.executable) {
            names.insert(function.site.function);
        }
    }
    return std::ranges::any_of(other.functions, [&](const ProfiledFunction& function) {
        return function.site.module == other.executable && names.contains(function.site.function);
    });
}

} // namespace

bool translates_programs(std::string_view module) {
    return module.ends_with("-amd64-linux") || module.ends_with("-arm64-linux") || module.ends_with("-x86-linux") ||
           module.starts_with("qemu-x86_64") || module.starts_with("qemu-aarch64");
}

bool are_like_executables(const Profile& one, const Profile& other) {
    if (translates_programs(one.executable) || translates_programs(other.executable)) {
        return false;
    }
    if (one.executable.empty() || other.executable.empty() || one.executable == other.executable) {
        return true;
    }
    const bool one_runs_the_other = has_functions_in(one, other.executable) || has_functions_in(other, one.executable);
    return !one_runs_the_other &&
           (ran_generated_code(one) == ran_generated_code(other) || executables_share_a_function(one, other));
}

} // namespace pmubench
