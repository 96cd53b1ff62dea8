#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pmubench {

enum class ProfileDetail : std::uint8_t { none, function, line, loop, stack };

struct ProfileOptions {
    ProfileDetail detail = ProfileDetail::none;
    std::vector<std::string> events; // each --profile-events list, unsplit
    std::optional<std::size_t> runs;
    std::size_t frequency = 3989; // a prime, so as not to fall in step with the program's timers
};

} // namespace pmubench
