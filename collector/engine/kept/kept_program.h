#pragma once

#include "analysis/model/result.h"

#include <filesystem>
#include <map>
#include <set>

namespace pmubench {

// What `run --keep` knows of one benchmark's program. It is saved in the result's context.
struct KeptProgram {
    using Digests = std::map<std::filesystem::path, std::string>;

    std::string refusal;     // why no copy could stand for the code
    bool has_failed = false; // it was not built or did not run, so there was nothing to keep

    std::string store; // the name of the folder beside the result, in which each file is named by its digest
    std::vector<std::string> command;
    std::string environment; // a digest of what was added to it
    std::filesystem::path directory;
    std::filesystem::path invoked, program; // the first may be a link to the second
    Digests files;                          // the program and its own libraries
    std::set<std::string> asked_by_path;    // see Loads
    Digests named_code;                     // scripts and programs among its arguments, from `directory`; not kept
    Digests system_libraries;               // their stamps; not kept

    std::string to_text() const;
    static KeptProgram from_text(std::string_view text);
    bool operator==(const KeptProgram&) const = default;
};

// By the titles of their benchmarks.
std::map<std::string, KeptProgram> kept_programs(const Context& context);
void record_kept_program(Context& context, const std::string& title, const KeptProgram& kept);

// The copies beside one result file.
class KeptStore {
  public:
    explicit KeptStore(std::filesystem::path result) : result_(std::move(result)) {}

    void add(KeptProgram& kept) const;
    // Throws when the copy is lost or altered.
    std::string read(const KeptProgram& kept, const std::filesystem::path& file) const;
    // Why one of its files cannot be read; empty when all can.
    std::string fault_of(const KeptProgram& kept) const;
    void remove_unused(const Context& saved) const;

  private:
    std::filesystem::path folder() const { return result_.string() + ".kept"; }

    std::filesystem::path result_;
};

} // namespace pmubench
