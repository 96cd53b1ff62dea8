#pragma once

#include "collector/profile/address_space.h"
#include "collector/profile/frame_rules.h"

namespace pmubench {

enum class StackEnd : std::uint8_t {
    whole,
    too_deep, // it goes on beyond the copy
    no_rule,  // it leads through code that has neither CFI nor a frame pointer
};

struct UnwoundStack {
    static constexpr std::size_t most_frames = 1000;

    // The innermost first. A caller's place is within its call. A call that recurs at once stands only once.
    std::vector<FilePlace> places;
    StackEnd end = StackEnd::whole;
};

// Walks stacks by the CFI of the mapped files, and by frame pointers through code that has none.
class Unwinder {
  public:
    // `files` are those to which the space refers. It may only grow from call to call.
    UnwoundStack unwind(const Registers& registers, std::string_view stack, const AddressSpace& space,
                        const std::vector<MappedFile>& files);

  private:
    const FrameRule& rule_at(FilePlace place, const std::vector<MappedFile>& files);

    std::vector<std::unique_ptr<FrameRules>> rules_; // by file
};

} // namespace pmubench
