#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <vector>

namespace pmubench {

// Whether it is a program or a shared library, and no link to one.
bool is_linked_file(const std::filesystem::path& file);

// Of the files that a build made, the linked ones that a run may use: the programs that it names and every library,
// or all of them if it names none, as when a script starts them.
std::vector<std::filesystem::path> programs_of_run(const std::vector<std::filesystem::path>& made,
                                                   const std::set<std::filesystem::path>& named);

// What tells some linked files from others, whatever their names and their order.
struct LinkedContent {
    explicit LinkedContent(const std::vector<std::filesystem::path>& files);

    std::uint64_t bytes_digest = 0;
    std::uint64_t code_digest = 0; // of the machine code and its addresses, which a time stamp or a path leaves alone
    std::uint64_t code_size = 0;
};

} // namespace pmubench
