#include "analysis/base/text_input.h"

#include "analysis/base/text.h"

#include <algorithm>
#include <cerrno>
#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

namespace pmubench {
namespace {

constexpr std::size_t input_block_size = std::size_t{64} << 10;
constexpr std::size_t json_parser_padding = 64;

} // namespace

class TextInput::Utf16Decoder {
  public:
    Utf16Decoder() : converter_(iconv_open("UTF-8", "UTF-16")) {
        if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
            throw Error::from_errno("cannot decode UTF-16");
        }
    }
    Utf16Decoder(const Utf16Decoder&) = delete;
    Utf16Decoder& operator=(const Utf16Decoder&) = delete;
    ~Utf16Decoder() { iconv_close(converter_); }

    // A character that the block cuts in two waits for the next block; an empty block is the end.
    std::string_view decode(std::string_view block, const std::string& file) {
        pending_ += block;
        decoded_.resize(pending_.size() * 2);
        char* from = pending_.data();
        char* to = decoded_.data();
        std::size_t left = pending_.size();
        std::size_t room = decoded_.size();
        if (iconv(converter_, &from, &left, &to, &room) == static_cast<std::size_t>(-1) &&
            (errno != EINVAL || block.empty())) {
            throw Error(fmt::format("{}: it starts with a UTF-16 byte-order mark, but is not valid UTF-16", file));
        }
        pending_.erase(0, pending_.size() - left);
        return {decoded_.data(), decoded_.size() - room};
    }

  private:
    iconv_t converter_;
    std::string pending_, decoded_;
};

TextInput::TextInput(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      file_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    struct stat status {};
    if (!file_ || fstat(file_.get(), &status) != 0) {
        throw Error::from_errno("cannot read " + name_);
    }
    file_size_ = S_ISREG(status.st_mode) ? static_cast<std::size_t>(status.st_size) : 0;
    bytes_.resize(input_block_size);
    read_byte_order_mark();
}

TextInput::TextInput(std::string text, std::string name)
    : name_(std::move(name)), file_size_(text.size()), bytes_(std::move(text)), unread_(bytes_) {
    read_byte_order_mark();
}

TextInput::~TextInput() = default;

// A whole block, unless the file ends first.
std::string_view TextInput::next_bytes() {
    if (!unread_.empty()) {
        const std::string_view block = unread_.substr(0, input_block_size);
        unread_.remove_prefix(block.size());
        return block;
    }
    std::size_t size = 0;
    while (file_ && size < bytes_.size()) {
        const ssize_t count = read(file_.get(), bytes_.data() + size, bytes_.size() - size);
        if (count > 0) {
            size += static_cast<std::size_t>(count);
        } else if (count == 0) {
            file_.close();
        } else if (errno != EINTR) {
            throw Error::from_errno("cannot read " + name_);
        }
    }
    return {bytes_.data(), size};
}

void TextInput::read_byte_order_mark() {
    if (file_) {
        unread_ = next_bytes();
    }
    if (unread_.starts_with("\xEF\xBB\xBF")) {
        unread_.remove_prefix(3);
    } else if (unread_.starts_with("\xFF\xFE") || unread_.starts_with("\xFE\xFF")) {
        decoder_ = std::make_unique<Utf16Decoder>();
    }
}

bool TextInput::fill() {
    text_.erase(0, std::exchange(position_, 0));
    const std::string_view bytes = next_bytes();
    std::string_view block = decoder_ ? decoder_->decode(bytes, name_) : bytes;
    while (!block.empty()) {
        if (std::exchange(after_carriage_return_, false) && block.front() == '\n') {
            block.remove_prefix(1);
        }
        const std::size_t end = block.find('\r');
        text_ += block.substr(0, end);
        if (end == std::string_view::npos) {
            break;
        }
        text_ += '\n';
        block.remove_prefix(end + 1);
        after_carriage_return_ = true;
    }
    return !bytes.empty();
}

bool TextInput::next_line(std::string_view& line) {
    std::size_t end = text_.find('\n', position_);
    while (end == std::string::npos) {
        const std::size_t searched = text_.size() - position_;
        if (searched > line_limit) {
            throw Error::at(name_, line_number_ + 1,
                            fmt::format("the line is longer than the limit of {} MiB", line_limit >> 20));
        }
        if (fill()) {
            end = text_.find('\n', searched);
        } else if (searched == 0) {
            return false;
        } else {
            end = text_.size();
            line_lacks_end_ = true;
        }
    }
    line = plain_line(std::string_view(text_).substr(position_, end - position_), plain_);
    position_ = std::min(end + 1, text_.size());
    ++line_number_;
    return true;
}

std::string_view TextInput::peek(std::size_t size) {
    while (text_.size() - position_ < size && fill()) {
    }
    return std::string_view(text_).substr(position_, size);
}

void TextInput::skip(std::size_t size) {
    const std::string_view skipped = std::string_view(text_).substr(position_, size);
    line_number_ += static_cast<std::size_t>(std::count(skipped.begin(), skipped.end(), '\n'));
    position_ += skipped.size();
}

std::string TextInput::rest() {
    const auto require_within_limit = [&](std::size_t size) {
        if (size > document_limit) {
            throw Error(fmt::format("{}: it is larger than the limit of {} GiB", name_, document_limit >> 30));
        }
    };
    require_within_limit(file_size_);
    text_.reserve(file_size_ + json_parser_padding);
    while (fill()) {
        require_within_limit(text_.size());
    }
    text_.reserve(text_.size() + json_parser_padding);
    return std::exchange(text_, {});
}

std::string_view plain_line(std::string_view line, std::string& storage) {
    constexpr std::string_view no_break_space = "\u00a0";
    if (line.find('\x1b') == std::string_view::npos && line.find(no_break_space) == std::string_view::npos) {
        return line;
    }
    storage.clear();
    while (!line.empty()) {
        std::size_t length = 1;
        if (line.starts_with("\x1b[")) {
            length = std::min(line.find_first_not_of("0123456789;", 2), line.size() - 1) + 1;
        } else if (line.starts_with(no_break_space)) {
            length = no_break_space.size();
            storage += ' ';
        } else {
            storage += line.front();
        }
        line.remove_prefix(length);
    }
    return storage;
}

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
}

std::string_view take_word(std::string_view& text) {
    const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
    const auto* start = std::find_if_not(text.begin(), text.end(), is_blank);
    const auto* end = std::find_if(start, text.end(), is_blank);
    text = {end, text.end()};
    return {start, end};
}

bool is_digits(std::string_view text) {
    return !text.empty() && std::all_of(text.begin(), text.end(), [](char c) { return c >= '0' && c <= '9'; });
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t longest = 80;
    return fmt::format("'{}{}'", printable(text.substr(0, longest)), text.size() > longest ? "..." : "");
}

} // namespace pmubench
