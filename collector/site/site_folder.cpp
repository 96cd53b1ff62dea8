#include "collector/site/site_folder.h"

#include "analysis/base/error.h"
#include "analysis/base/file.h"

#include <algorithm>
#include <cerrno>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

namespace pmubench {
namespace {

std::string site_signature(const std::string& name) {
    return name.ends_with(".html") ? fmt::format("<!DOCTYPE html>\n<!-- pmubench history site: {} -->\n", name)
                                   : fmt::format("/* pmubench history site: {} */\n", name);
}

void create_site_folder(const std::filesystem::path& path) {
    std::error_code error;
    std::filesystem::create_directories(path, error);
    if (error) {
        throw Error(fmt::format("cannot make the folder {}: {}", path.string(), error.message()));
    }
}

} // namespace

SiteFolder::SiteFolder(const std::string& path) : root_(path), staging_(root_ / ".pmubench-unfinished-site") {
    create_site_folder(root_);
    lock_ = Descriptor(::open(root_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    // A file system that cannot lock a folder is still written to.
    while (::flock(lock_.get(), LOCK_EX) != 0 && errno == EINTR) {
    }
    std::error_code ignored;
    std::filesystem::remove_all(staging_, ignored);
    create_site_folder(staging_);
}

SiteFolder::~SiteFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(staging_, ignored);
}

bool SiteFolder::is_ours(const std::string& name) const {
    const Descriptor file(::open((root_ / name).c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    const std::string signature = site_signature(name);
    std::string start(signature.size(), '\0');
    return file && ::read(file.get(), start.data(), start.size()) > 0 && start == signature;
}

void SiteFolder::stage(const std::string& name, std::string_view content) {
    const std::string target = root_ / name;
    std::error_code absent;
    if (std::filesystem::exists(std::filesystem::symlink_status(target, absent)) && !is_ours(name)) {
        throw Error(fmt::format("{} was not written by pmubench, and is left as it is; move it, or choose another "
                                "folder for the site",
                                target));
    }
    const std::string draft = staging_ / std::to_string(staged_.size());
    const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file) {
        throw Error::from_errno("cannot write " + target);
    }
    write_all(file.get(), site_signature(name), target);
    write_all(file.get(), content, target);
    // Waiting for the disk is left until all are on their way there, which is many times faster.
    ::sync_file_range(file.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
    staged_.push_back(name);
}

void SiteFolder::publish() {
    for (std::size_t place = 0; place < staged_.size(); ++place) {
        const Descriptor file(::open((staging_ / std::to_string(place)).c_str(), O_RDONLY | O_CLOEXEC));
        if (!file || ::fsync(file.get()) != 0) {
            throw Error::from_errno("cannot write " + (root_ / staged_[place]).string());
        }
    }
    std::vector<std::string> subfolders;
    for (const std::string& name : staged_) {
        const std::string parent = std::filesystem::path(name).parent_path();
        if (!parent.empty() && std::ranges::find(subfolders, parent) == subfolders.end()) {
            create_site_folder(root_ / parent);
            subfolders.push_back(parent);
        }
    }
    for (std::size_t place = 0; place < staged_.size(); ++place) {
        const std::string target = root_ / staged_[place];
        if (::rename((staging_ / std::to_string(place)).c_str(), target.c_str()) != 0) {
            throw Error::from_errno("cannot write " + target);
        }
    }
    std::ranges::sort(staged_);
    for (const std::string& subfolder : subfolders) {
        remove_stale(subfolder, staged_);
        sync_folder_of(root_ / subfolder / "");
    }
    sync_folder_of(root_ / "");
}

void SiteFolder::remove_stale(const std::string& subfolder, const std::vector<std::string>& kept) const {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(root_ / subfolder, ignored)) {
        const std::string name = subfolder / entry.path().filename();
        if (!std::ranges::binary_search(kept, name) && is_ours(name)) {
            ::unlink(entry.path().c_str());
        }
    }
}

} // namespace pmubench
