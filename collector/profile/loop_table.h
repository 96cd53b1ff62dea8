#pragma once

#include "collector/profile/function_bounds.h"

#include <deque>

namespace pmubench {

// A loop as it is written: the copies that the compiler made of it are one.
struct Loop {
    std::string head; // "sort.c:12", or "+0x40" without debug information; unique within its function
    int depth = 1;
    const Loop* outer = nullptr;
    std::optional<int> line_offset;
    std::string code, place; // see analysis/model/loops.h
};

// The loops of a module. A function is searched when first asked about.
class LoopTable {
  public:
    explicit LoopTable(Binary& binary) : binary_(binary), bounds_(binary) {}

    const Loop* innermost_at(std::uint64_t address);

  private:
    struct FunctionLoops {
        std::deque<Loop> loops;
        std::map<std::uint64_t, const Loop*> innermost; // from each address up to the next
    };
    void search(const std::vector<CodeRange>& parts, bool is_named, FunctionLoops& found);

    Binary& binary_;
    FunctionBounds bounds_;
    std::map<std::uint64_t, std::shared_ptr<FunctionLoops>> functions_; // by the start of each part
};

} // namespace pmubench
