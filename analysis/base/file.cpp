#include "analysis/base/file.h"

#include "analysis/base/descriptor.h"
#include "analysis/base/error.h"
#include "analysis/base/text.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <ostream>

namespace pmubench {
namespace {

// A stream buffer whose failures keep their cause, which std::ofstream loses.
class DescriptorBuffer : public std::streambuf {
  public:
    DescriptorBuffer(int descriptor, const std::string& path) : descriptor_(descriptor), path_(path) {
        setp(bytes_.data(), bytes_.data() + bytes_.size());
    }

  protected:
    int sync() override {
        write_all(descriptor_, {pbase(), static_cast<std::size_t>(pptr() - pbase())}, path_);
        setp(pbase(), epptr());
        return 0;
    }
    int_type overflow(int_type letter) override {
        sync();
        return letter == traits_type::eof() ? 0 : sputc(traits_type::to_char_type(letter));
    }

  private:
    int descriptor_;
    const std::string& path_;
    std::array<char, 1 << 16> bytes_{};
};

void stream_into(const Descriptor& file, const std::string& path, const std::function<void(std::ostream&)>& write) {
    DescriptorBuffer buffer(file.get(), path);
    std::ostream out(&buffer);
    out.exceptions(std::ios::badbit);
    write(out);
    out.flush();
}

Error cannot_write(const std::string& path) {
    return Error::from_errno("cannot write " + path);
}

// A device or a pipe, such as /dev/stdout, is written to and not replaced.
bool is_stream(const std::string& path) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

// The file that will take another's place, removed again unless it does.
class Replacement {
  public:
    explicit Replacement(const std::string& path) : path_(path) {
        std::error_code ignored;
        const std::filesystem::path linked = std::filesystem::canonical(path, ignored);
        target_ = linked.empty() ? std::filesystem::path(path) : linked;
        struct stat old {};
        const bool exists = stat(path.c_str(), &old) == 0;
        if (path.empty() || (exists && S_ISDIR(old.st_mode))) {
            errno = exists ? EISDIR : ENOENT;
            throw cannot_write(path);
        }
        if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) {
            throw cannot_write(path);
        }
        draft_ = target_.parent_path() / ".pmubench-XXXXXX";
        file_ = Descriptor(mkostemp(draft_.data(), O_CLOEXEC));
        if (!file_) {
            throw cannot_write(path);
        }
        const mode_t mask = umask(0);
        umask(mask);
        fchmod(file_.get(), exists ? old.st_mode & 0777 : 0666 & ~mask);
    }
    Replacement(const Replacement&) = delete;
    Replacement& operator=(const Replacement&) = delete;
    ~Replacement() {
        if (file_) {
            unlink(draft_.c_str());
        }
    }

    const Descriptor& file() const { return file_; }

    void commit() {
        if (fsync(file_.get()) != 0 || rename(draft_.c_str(), target_.c_str()) != 0) {
            throw cannot_write(path_);
        }
        file_.close();
        sync_folder_of(target_);
    }

  private:
    std::string path_;
    std::filesystem::path target_;
    std::string draft_;
    Descriptor file_;
};

// False, with errno set, when reading fails. Stops once the text is longer than the limit.
bool read_to_end(const Descriptor& file, std::string& text, std::size_t limit) {
    std::array<char, 1 << 16> block; // NOLINT(*-member-init): filled by read
    while (text.size() <= limit) {
        const ssize_t got = read(file.get(), block.data(), block.size());
        if (got == 0 || (got < 0 && errno != EINTR)) {
            return got == 0;
        }
        text.append(block.data(), got < 0 ? 0 : static_cast<std::size_t>(got));
    }
    return true;
}

} // namespace

std::string read_file(const std::string& path, std::size_t limit) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status {};
    if (!file || fstat(file.get(), &status) != 0) {
        throw Error::from_errno("cannot read " + path);
    }
    const auto size = static_cast<std::size_t>(status.st_size);
    std::string text;
    if (size <= limit) {
        text.reserve(size);
        if (!read_to_end(file, text, limit)) {
            throw Error::from_errno("cannot read " + path);
        }
    }
    if (size > limit || text.size() > limit) {
        throw Error(fmt::format("{}: the file is larger than the limit of {} bytes", path, limit));
    }
    return text;
}

std::optional<std::string> read_setting(const std::string& path) {
    constexpr std::size_t limit = 1 << 24;
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    std::string text;
    if (!file || !read_to_end(file, text, limit)) {
        return std::nullopt;
    }
    return std::string(trim(text));
}

void write_all(int descriptor, std::string_view bytes, const std::string& path) {
    while (!bytes.empty()) {
        const ssize_t written = write(descriptor, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) {
            throw cannot_write(path);
        }
        bytes.remove_prefix(written < 0 ? 0 : static_cast<std::size_t>(written));
    }
}

void sync_folder_of(const std::string& path) {
    const Descriptor folder(open((std::filesystem::path(path).parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC));
    fsync(folder.get());
}

void check_writable(const std::string& path) {
    if (!is_stream(path)) {
        const Replacement trial(path);
    } else if (access(path.c_str(), W_OK) != 0) {
        throw cannot_write(path);
    }
}

void write_atomically(const std::string& path, const std::function<void(std::ostream&)>& write) {
    if (is_stream(path)) {
        const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
        if (!file) {
            throw cannot_write(path);
        }
        stream_into(file, path, write);
        return;
    }
    Replacement replacement(path);
    stream_into(replacement.file(), path, write);
    replacement.commit();
}

} // namespace pmubench
