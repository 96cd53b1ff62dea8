#pragma once

#include "collector/profile/inline_table.h"
#include "collector/profile/symbol_table.h"

#include <memory>

struct Dwfl;
struct Elf;

namespace pmubench {

struct Loop;
class LoopTable;

struct FunctionCode {
    std::uint64_t size = 0;
    std::string hash;
};

// An executable or a shared library. Names and paths that it hands out live as long as it does.
class Binary {
  public:
    // Null when the file cannot be read as ELF.
    static std::unique_ptr<Binary> open(const std::string& path);

    std::string_view build_id() const;
    std::uint64_t size() const; // code and initialised data: text plus data, as size(1) has them
    std::optional<std::uint64_t> address_of(std::uint64_t file_offset) const;
    const Symbol* symbol_at(std::uint64_t address);
    std::optional<SourceLine> line_at(std::uint64_t address);
    std::vector<std::string_view> inlined_at(std::uint64_t address); // the outermost function first
    std::vector<InlinedCall> inlined_calls_at(std::uint64_t address);
    const FunctionCode& code_of(std::string_view symbol_name);
    const Loop* loop_at(std::uint64_t address); // the innermost

    Elf* elf() const { return elf_; }
    const SymbolTable& symbols();
    std::string_view bytes_from(std::uint64_t address) const; // to the end of their segment

  private:
    struct Segment {
        std::uint64_t file_offset = 0, address = 0, size = 0;
    };
    struct EndSession {
        void operator()(Dwfl* session) const;
    };
    Binary() = default;
    void read_segments(std::uint64_t bias);
    const LineTable& lines();

    std::unique_ptr<Dwfl, EndSession> session_;
    Dwfl_Module* module_ = nullptr;
    Elf* elf_ = nullptr;
    std::vector<Segment> segments_;
    std::uint64_t end_address_ = 0;
    std::optional<SymbolTable> symbols_;
    std::optional<LineTable> lines_;
    InlineTable inlined_;
    std::shared_ptr<LoopTable> loops_;
    std::map<std::string_view, FunctionCode> code_;
};

} // namespace pmubench
