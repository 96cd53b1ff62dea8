#include "collector/spawn/output_pipe.h"

#include "analysis/base/error.h"

#include <fcntl.h>
#include <unistd.h>

namespace pmubench {
namespace {

constexpr std::size_t output_chunk_bytes = 65536; // what a pipe holds
constexpr std::size_t output_tail_bytes = 2000;
constexpr int output_tail_lines = 10;

} // namespace

OutputPipe::OutputPipe(const Channel& channel, Message::Kind kind) : channel_(channel), kind_(kind) {
    int ends[2] = {};
    if (pipe2(ends, O_CLOEXEC) != 0) {
        throw Error::from_errno("cannot create a pipe");
    }
    reading_end_ = Descriptor(ends[0]);
    writing_end_ = Descriptor(ends[1]);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
}

void OutputPipe::reset(bool pass_on) {
    pass_on_ = pass_on;
    tail_.clear();
}

bool OutputPipe::read_some() {
    static char buffer[output_chunk_bytes];
    const ssize_t size = read(reading_end_.get(), buffer, sizeof buffer);
    if (size <= 0) {
        return false;
    }
    const std::string_view text(buffer, static_cast<std::size_t>(size));
    if (pass_on_) {
        channel_.send(kind_, text);
    }
    tail_ += text.substr(text.size() - std::min(text.size(), output_tail_bytes));
    tail_.erase(0, tail_.size() - std::min(tail_.size(), output_tail_bytes));
    return true;
}

void OutputPipe::read_rest() {
    // No more than the largest pipe holds: a server that a hook has started may write for ever.
    for (int chunk = 0; chunk < 16 && read_some(); ++chunk) {
    }
}

std::string OutputPipe::last_lines() const {
    const std::size_t end = tail_.find_last_not_of("\r\n") + 1;
    std::size_t start = end;
    for (int lines = 0; start > 0; --start) {
        if (tail_[start - 1] == '\n' && ++lines == output_tail_lines) {
            break;
        }
    }
    return tail_.substr(start, end - start);
}

} // namespace pmubench
