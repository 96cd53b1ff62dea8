#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace pmubench {

struct MappedFile {
    static constexpr const char* kernel = "[kernel]";
    static constexpr const char* vdso = "[vdso]";
    static constexpr const char* unknown = "[unknown]";
    // The generated code of one process. Offsets in it are addresses.
    static constexpr const char* anonymous = "[anonymous]";

    std::string path; // or one of the names above
    std::string build_id;
    std::uint32_t generated_by = 0; // the process, for anonymous code
    double program_samples = 0;     // of all processes that ran this file as their program
    bool is_program = false;
    std::map<std::uint64_t, std::string> generated_names; // by sampled address, where a perf map gives one

    bool on_disk() const { return path.starts_with('/'); }
};

} // namespace pmubench
