#include "collector/engine/nightly/night_folder.h"

#include "analysis/base/error.h"
#include "collector/profile/code_hash.h"

#include <fmt/core.h>

#include <cerrno>
#include <fcntl.h>

namespace pmubench {
namespace {

// One byte of the file stands for each name. The kernel, or the NFS server, lets go of it when we end in any way.
bool lock_name(const Descriptor& file, const std::string& path, const std::string& name) {
    struct flock range {};
    range.l_type = F_WRLCK;
    range.l_whence = SEEK_SET;
    range.l_start = static_cast<off_t>(std::stoul(code_hash(name).substr(0, 7), nullptr, 16));
    range.l_len = 1;
    if (::fcntl(file.get(), F_OFD_SETLK, &range) == 0) {
        return true;
    }
    if (errno != EAGAIN && errno != EACCES) {
        throw Error::from_errno(path);
    }
    return false;
}

} // namespace

NightFolder::NightFolder(const std::string& history, const std::string& machine, const std::string& host) {
    const std::filesystem::path top = std::filesystem::weakly_canonical(std::filesystem::absolute(history)) += ".night";
    std::error_code failure;
    std::filesystem::create_directory(top, failure);
    if (failure) {
        throw Error(fmt::format("{}: {}", top.string(), failure.message()));
    }
    const std::string path = top / "lock";
    lock_ = Descriptor(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!lock_) {
        throw Error::from_errno(path);
    }
    if (!lock_name(lock_, path, "machine " + machine) || (!host.empty() && !lock_name(lock_, path, "host " + host))) {
        throw Error(fmt::format("{}: another night is still running", history));
    }
    folder_ = top / code_hash(machine);
}

std::string NightFolder::file_for(const std::string& key) const {
    std::filesystem::create_directory(folder_);
    return folder_ / (code_hash(key) + ".json");
}

void NightFolder::discard_progress() const {
    std::error_code ignored; // NFS keeps a file for as long as a node has it open
    std::filesystem::remove_all(folder_, ignored);
}

} // namespace pmubench
