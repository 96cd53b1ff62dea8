#pragma once

#include <set>
#include <string>

namespace pmubench {

// Whether this ELF file names a loader.
bool is_dynamic_program(std::string elf);

// Lets LD_LIBRARY_PATH decide where these libraries are found: RPATH becomes RUNPATH, and one that is needed by its
// path is needed by its name. No byte moves, and none changes outside the dynamic section.
void let_search_path_decide(std::string& elf, const std::set<std::string>& library_names);

} // namespace pmubench
