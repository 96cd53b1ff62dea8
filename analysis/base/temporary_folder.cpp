#include "analysis/base/temporary_folder.h"

#include "analysis/base/error.h"

#include <cstdlib>
#include <filesystem>

namespace pmubench {

TemporaryFolder::TemporaryFolder() {
    const char* parent = std::getenv("TMPDIR");
    const std::string folder = std::filesystem::absolute(parent != nullptr && *parent != '\0' ? parent : "/tmp");
    path_ = folder + "/pmubench-XXXXXX";
    if (mkdtemp(path_.data()) == nullptr) {
        throw Error::from_errno("cannot make a temporary folder in " + folder, ExitCode::failed);
    }
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

} // namespace pmubench
