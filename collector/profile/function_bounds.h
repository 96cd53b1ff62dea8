#pragma once

#include "collector/profile/binary.h"
#include "collector/profile/code/code_image.h"

#include <set>

namespace pmubench {

// Where the functions of a module start and end, with or without symbols, and which of them never return.
class FunctionBounds {
  public:
    explicit FunctionBounds(Binary& binary);
    FunctionBounds(const FunctionBounds&) = delete;
    FunctionBounds& operator=(const FunctionBounds&) = delete;

    const CodeImage& image() const { return image_; }
    // That of the symbol, else that of the entry in the index of the unwind tables.
    std::optional<CodeRange> range_at(std::uint64_t address) const;

  private:
    void read_unwind_index(std::uint64_t address);
    void read_relocations();
    bool never_returns(const Instruction& call);
    bool has_no_way_back(std::uint64_t callee) const;

    Binary& binary_;
    CodeImage image_;
    std::vector<std::uint64_t> starts_;
    std::set<std::uint64_t> final_slots_; // where the loader puts the addresses of functions that never return
    std::map<std::uint64_t, bool> is_final_;
};

} // namespace pmubench
