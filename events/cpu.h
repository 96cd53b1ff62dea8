#pragma once

#include "analysis/model/result.h"

namespace pmubench {

// What preset files choose by.
struct CpuIdentity {
    // "GenuineIntel-6-8F" (vendor, family, model in hexadecimal) or "Arm-41-D49-r0p3" (implementer, part, revision).
    std::string id;
    bool smt = false;
    std::string name; // the model as the vendor calls it, where the kernel tells; else the id
};

// `root` stands before /sys and /proc.
CpuIdentity identify_cpu(const std::string& root = "");
// What /proc/cpuinfo says of the first CPU.
Labels first_cpu_fields(const std::string& root = "");

} // namespace pmubench
