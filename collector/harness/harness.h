#pragma once

#include "collector/harness/adapter.h"

namespace pmubench {

struct CaseListing {
    std::vector<std::string> cases;
    bool fixes_iterations = true; // the program takes an iteration count
    std::optional<Failure> failure;
};

// A library that runs a program's benchmarks, as --harness names it.
struct Harness {
    std::string_view name; // empty when the user said nothing, so that a program that looks like one gets a note
    CaseListing (*list)(const Workload& program) = nullptr;
    std::unique_ptr<Adapter> (*adapter_for)(const std::string& case_name, bool fixes_iterations) = nullptr;

    bool has_cases() const { return list != nullptr; }
};

Harness parse_harness(const std::string& name);
std::vector<std::string> harness_names();

} // namespace pmubench
