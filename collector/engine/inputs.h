#pragma once

#include "collector/engine/checkout/file_kind.h"
#include "collector/engine/checkout/snapshot.h"
#include "collector/engine/relocation.h"

namespace pmubench {

// Which of the user's untracked files a checkout gets. None ever gets a compiled one, which could be the candidate's.
class UntrackedInputs {
  public:
    using Paths = std::vector<std::filesystem::path>; // from the top

    UntrackedInputs(std::filesystem::path top, const std::vector<UntrackedFile>& files);

    // Before any build: the files that it names. One that the command names too may be what it makes.
    Paths for_build(const NamedPaths& named) const;
    // For a second try of a build that failed, if its errors name an untracked file.
    Paths for_failed_build(std::string_view errors) const;
    // After the build: what the run names, and all other data up to a limit.
    Paths for_run(const NamedPaths& named) const;
    // Those that the run or the build could miss, in words; empty when there are none.
    std::string describe_withheld(const NamedPaths& named) const;

  private:
    struct File {
        UntrackedFile listed;
        FileKind kind = FileKind::data;
        std::uintmax_t size = 0;
        bool fits = false; // within the limit for files that nothing names
    };
    FileKind kind_of(const File& file) const;

    std::filesystem::path top_;
    std::vector<File> files_;
};

} // namespace pmubench
