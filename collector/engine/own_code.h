#pragma once

#include "collector/engine/kept/kept_program.h"
#include "collector/engine/kept/traced_run.h"
#include "collector/suite/suite.h"

namespace pmubench {

// Runs a side once, to find the files that are its code. `use` gets them before the clean-up, which may remove them.
void find_own_code(const SuiteSide& side, const MeasureOptions& options, const std::function<void(KeptProgram&)>& use);

// The scripts, sources and programs that a side's command and input name, apart from its first word.
std::set<std::filesystem::path> code_among_arguments(const SuiteSide& side);

// The first program that a run started apart from this one; empty when there is none.
std::string other_program_among(const Loads& loads, const Workload& workload);

std::string digest_of_environment(const Workload& workload);

} // namespace pmubench
