#pragma once

#include "analysis/base/temporary_folder.h"
#include "collector/engine/plan.h"
#include "collector/engine/relink/relinker.h"

namespace pmubench {

// For each side of a job that was built in the user's own folders, the files that are that side's alone.
std::vector<BuiltTree> trees_in_place(const SuiteJob& job, bool show_output);

// A temporary copy of the folders in which the user builds one side, so that relinking leaves those alone.
class PrivateCopy {
  public:
    // Throws when they are too large, or when the build does not work in the copy within these seconds.
    PrivateCopy(const SuiteJob& job, std::size_t index, const BuiltTree& original, const std::string& suite_path,
                double seconds);

    const BuiltTree& tree() const { return tree_; }
    Workload moved(Workload workload) const;
    // A build may hold an absolute path. If it has written the user's programs, puts them back, and throws.
    void guard_originals() const;

  private:
    void copy(const std::vector<std::filesystem::path>& entries) const;
    void build(double seconds) const;
    std::filesystem::path place_of(const std::filesystem::path& original) const;

    TemporaryFolder folder_;
    std::filesystem::path top_;
    BuiltTree tree_;
    std::vector<std::filesystem::path> originals_; // each has a spare in the folder, named by its index
};

} // namespace pmubench
