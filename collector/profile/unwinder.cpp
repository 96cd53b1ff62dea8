#include "collector/profile/unwinder.h"

namespace pmubench {
namespace {

// Pointer authentication on arm64 signs a return address in its upper bits.
std::uint64_t without_signature(std::uint64_t address) {
    return cpu_registers::is_arm64 ? address & ((std::uint64_t{1} << 48) - 1) : address;
}

// The registers of one frame after another. A step gives the reason why it cannot go on, if it cannot.
class StackWalk {
  public:
    StackWalk(const Registers& registers, std::string_view stack)
        : registers_(registers), memory_{registers[cpu_registers::stack_pointer], stack} {}

    std::uint64_t program_counter() const { return registers_[cpu_registers::program_counter]; }
    std::uint64_t stack_pointer() const { return registers_[cpu_registers::stack_pointer]; }

    std::optional<StackEnd> step_by(const FrameRule& rule) {
        const auto frame = rule.expression.empty() ? registers_[rule.base] + rule.offset
                                                   : evaluate_cfi(rule.expression, registers_, 0, memory_);
        if (!frame) {
            return StackEnd::too_deep;
        }
        Registers caller = registers_;
        caller[cpu_registers::stack_pointer] = *frame;
        for (const SavedRegister& saved : rule.saved) {
            const auto value = saved.expression.empty() ? memory_.word_at(*frame + saved.offset)
                                                        : evaluate_cfi(saved.expression, registers_, *frame, memory_);
            // In an epilogue, CFI still points at the slots of registers that have been popped, and so are right.
            if (value) {
                caller[saved.number] = *value;
            } else if (saved.number == rule.return_register) {
                return StackEnd::too_deep;
            }
        }
        caller[cpu_registers::program_counter] = without_signature(caller[rule.return_register]);
        const bool moves_out = caller[cpu_registers::stack_pointer] > stack_pointer() ||
                               (caller[cpu_registers::stack_pointer] == stack_pointer() &&
                                caller[cpu_registers::program_counter] != program_counter());
        if (!moves_out) {
            return rule.kind == FrameRule::Kind::signal ? StackEnd::too_deep : StackEnd::no_rule;
        }
        registers_ = caller;
        return program_counter() == 0 ? std::optional(StackEnd::whole) : std::nullopt;
    }

    std::optional<StackEnd> step_by_frame_pointer() {
        constexpr std::uint64_t largest_likely_frame = 1 << 20;
        const std::uint64_t frame = registers_[cpu_registers::frame_pointer];
        if (frame - stack_pointer() > largest_likely_frame || frame % 8 != 0) {
            return StackEnd::no_rule;
        }
        const auto next_frame = memory_.word_at(frame);
        const auto return_address = memory_.word_at(frame + 8);
        if (!next_frame || !return_address) {
            return StackEnd::too_deep;
        }
        registers_[cpu_registers::frame_pointer] = *next_frame;
        registers_[cpu_registers::stack_pointer] = frame + 16;
        registers_[cpu_registers::program_counter] = without_signature(*return_address);
        return std::nullopt;
    }

    // On arm64 a leaf, as in the vDSO, need not make a frame record. Only the link register then knows its caller.
    std::optional<FilePlace> caller_without_record(std::size_t leaf_file, const AddressSpace& space) const {
        const std::uint64_t link = without_signature(registers_[cpu_registers::return_address]);
        const auto recorded = memory_.word_at(registers_[cpu_registers::frame_pointer] + 8);
        const auto caller = space.find(link - 1);
        const bool is_missed = cpu_registers::is_arm64 && caller && caller->file != leaf_file &&
                               without_signature(recorded.value_or(0)) != link;
        return is_missed ? caller : std::nullopt;
    }

    // The trampolines of Python 3.12 on x86-64 keep no frame pointer: they only align the stack and call on.
    bool step_over_trampoline_into(std::size_t interpreter, const AddressSpace& space) {
        const std::uint64_t return_address = memory_.word_at(stack_pointer() + 8).value_or(0);
        const auto caller = space.find(return_address);
        if (registers_[cpu_registers::frame_pointer] == stack_pointer() || !caller || caller->file != interpreter) {
            return false;
        }
        registers_[cpu_registers::stack_pointer] += 16;
        registers_[cpu_registers::program_counter] = return_address;
        return true;
    }

  private:
    Registers registers_;
    StackMemory memory_;
};

bool is_python_interpreter(const MappedFile& file) {
    const std::string_view name = std::string_view(file.path).substr(file.path.rfind('/') + 1);
    return name.starts_with("python") || name.starts_with("libpython");
}

} // namespace

const FrameRule& Unwinder::rule_at(FilePlace place, const std::vector<MappedFile>& files) {
    if (place.file >= rules_.size()) {
        rules_.resize(files.size());
    }
    std::unique_ptr<FrameRules>& rules = rules_[place.file];
    if (!rules) {
        rules = std::make_unique<FrameRules>(files[place.file]);
    }
    return rules->at(place.offset);
}

UnwoundStack Unwinder::unwind(const Registers& registers, std::string_view stack, const AddressSpace& space,
                              const std::vector<MappedFile>& files) {
    UnwoundStack found;
    StackWalk walk(registers, stack);
    std::optional<StackEnd> end;
    const FrameRule* rule = nullptr;
    std::uint64_t last_address = 0;
    // A frame takes a word of the stack at least, but for a leaf and the frames that signals interrupted.
    for (std::size_t steps = 0; !end && steps < stack.size() / 8 + 2; ++steps) {
        // A return address may belong to the next function, if the call never returns.
        const bool was_interrupted = rule == nullptr || rule->kind == FrameRule::Kind::signal;
        const std::uint64_t address = walk.program_counter() - (was_interrupted ? 0 : 1);
        if (rule == nullptr || address != last_address) {
            auto place = space.find(address);
            if (!place || found.places.size() == UnwoundStack::most_frames) {
                end = place ? StackEnd::too_deep : StackEnd::no_rule;
                break;
            }
            rule = &rule_at(*place, files);
            place->offset += rule->kind == FrameRule::Kind::signal && !was_interrupted ? 1 : 0; // nothing called it
            found.places.push_back(*place);
            last_address = address;
        }
        if (rule->kind == FrameRule::Kind::outermost) {
            end = StackEnd::whole;
        } else if (rule->kind != FrameRule::Kind::unknown) {
            end = walk.step_by(*rule);
        } else {
            if (const auto caller =
                    steps == 0 ? walk.caller_without_record(found.places[0].file, space) : std::nullopt) {
                found.places.push_back(*caller);
            }
            const std::size_t callee = found.places[found.places.size() > 1 ? found.places.size() - 2 : 0].file;
            const bool may_be_trampoline =
                files[found.places.back().file].generated_by != 0 && is_python_interpreter(files[callee]);
            if (!may_be_trampoline || !walk.step_over_trampoline_into(callee, space)) {
                end = walk.step_by_frame_pointer();
            }
        }
    }
    found.end = end.value_or(StackEnd::no_rule);
    return found;
}

} // namespace pmubench
