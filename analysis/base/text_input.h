#pragma once

#include "analysis/base/descriptor.h"
#include "analysis/base/error.h"

#include <memory>

namespace pmubench {

// A file read from front to back in constant memory, as UTF-8 with "\n" for every kind of line end. A byte-order
// mark selects UTF-16. The views that it returns last until the next call.
class TextInput {
  public:
    static constexpr std::size_t line_limit = std::size_t{16} << 20;
    static constexpr std::size_t document_limit = std::size_t{1} << 31;

    explicit TextInput(const std::string& path); // "-" is standard input
    TextInput(std::string text, std::string name);
    ~TextInput();

    // The next line without its end, as `plain_line` gives it; false when there is none.
    bool next_line(std::string_view& line);
    // What lies ahead: `size` bytes, or fewer at the end.
    std::string_view peek(std::size_t size);
    void skip(std::size_t size); // no more than was peeked
    // All that is left, with spare capacity for the JSON parser.
    std::string rest();

    const std::string& name() const { return name_; }
    std::size_t line_number() const { return line_number_; } // of the last line that was read
    bool line_lacks_end() const { return line_lacks_end_; }  // that line is the last, and may be cut short
    Error error(std::string_view cause) const { return Error::at(name_, line_number_, cause); }

  private:
    class Utf16Decoder;
    std::string_view next_bytes();
    void read_byte_order_mark();
    bool fill();

    std::string name_;
    Descriptor file_;
    std::size_t file_size_ = 0; // 0 when unknown
    std::string bytes_;         // the last block of the file, or the whole text that was given
    std::string_view unread_;   // the part of `bytes_` that is still to be decoded
    std::unique_ptr<Utf16Decoder> decoder_;
    bool after_carriage_return_ = false;
    std::string text_;
    std::size_t position_ = 0;
    std::size_t line_number_ = 0;
    bool line_lacks_end_ = false;
    std::string plain_;
};

// The line without a terminal's colour codes, and with spaces for a web page's no-break spaces. It is put in
// `storage` if it had any.
std::string_view plain_line(std::string_view line, std::string& storage);

// Removes the first line from the text and returns it.
std::string_view take_line(std::string_view& text);

// Removes the first word, and the blanks before it, from the text and returns it.
std::string_view take_word(std::string_view& text);

bool is_digits(std::string_view text); // at least one, and nothing else

// 'text' for a message, shortened and printable.
std::string excerpt(std::string_view text);

} // namespace pmubench
