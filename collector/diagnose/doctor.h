#pragma once

#include "collector/system/kernel.h"

#include <string>
#include <vector>

namespace pmubench {

// One thing that decides what this machine can count, or how much noise it adds.
struct Finding {
    enum class Status : std::uint8_t { ok, warning, unknown };

    std::string check;
    Status status = Status::unknown;
    std::string value;
    std::string effect; // why a warning matters
    std::string remedy; // a command
};
std::string_view name_of(Finding::Status status);

// Only reads settings and opens counters; it changes nothing.
std::vector<Finding> examine_machine(const Host& host = {});

} // namespace pmubench
