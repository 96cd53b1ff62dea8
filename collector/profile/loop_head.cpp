#include "collector/profile/loop_head.h"

#include <algorithm>
#include <tuple>

// Compilers turn loops round, so the first instruction tends to belong to the body. The line of the `for` or `while` is
// on a branch that repeats the loop or leaves it, and it is the earliest among them: a `break` comes later.
namespace pmubench {
namespace {

using InlinedPath = std::vector<InlinedCall>;

struct LoopEvidence {
    std::vector<std::uint64_t> branches, others;        // its own instructions that repeat it or leave it
    std::size_t repeated_from = LoopNest::none;         // an inner loop that leads straight to its header
    std::map<std::uint64_t, std::size_t> inlined_sizes; // how many of its instructions each call holds
    std::size_t size = 0;
};

std::vector<LoopEvidence> gather_loop_evidence(Binary& binary, const FlowGraph& graph, const LoopNest& nest) {
    std::vector<LoopEvidence> evidence(nest.loops.size());
    for (std::size_t node = 0; node < graph.instructions.size(); ++node) {
        const Instruction& instruction = graph.instructions[node];
        const std::size_t own = nest.innermost[node];
        if (own == LoopNest::none) {
            continue;
        }
        const std::vector<std::size_t>& targets = graph.successors[node];
        if (std::ranges::any_of(
                targets, [&](std::size_t next) { return next == nest.loops[own].header || !nest.holds(own, next); })) {
            const bool is_branch = instruction.flow == Instruction::Flow::branch;
            (is_branch ? evidence[own].branches : evidence[own].others).push_back(instruction.address);
        }
        const InlinedPath path = binary.inlined_calls_at(instruction.address);
        for (std::size_t loop = own; loop != LoopNest::none; loop = nest.loops[loop].outer) {
            const std::size_t outer = nest.loops[loop].outer;
            if (outer != LoopNest::none && std::ranges::count(targets, nest.loops[outer].header) > 0) {
                evidence[outer].repeated_from = loop;
            }
            ++evidence[loop].size;
            for (const InlinedCall& call : path) {
                ++evidence[loop].inlined_sizes[call.id];
            }
        }
    }
    return evidence;
}

// A loop is written in an inlined function if all its branches are there, and so is nearly all of its code: the
// branch alone may be that of an inlined condition.
InlinedPath inlined_home_of(Binary& binary, const std::vector<std::uint64_t>& branches, const LoopEvidence& evidence) {
    constexpr double nearly_all = 0.75;
    InlinedPath home = binary.inlined_calls_at(branches.front());
    for (const std::uint64_t branch : branches) {
        const InlinedPath path = binary.inlined_calls_at(branch);
        home.erase(std::ranges::mismatch(home, path).in1, home.end());
    }
    while (!home.empty() && evidence.inlined_sizes.at(home.back().id) < nearly_all * evidence.size) {
        home.pop_back();
    }
    return home;
}

std::optional<LoopHead> head_among(Binary& binary, std::vector<std::uint64_t> branches, const LoopEvidence& evidence) {
    std::erase_if(branches, [&](std::uint64_t branch) { return !binary.line_at(branch); });
    if (branches.empty()) {
        return std::nullopt;
    }
    const InlinedPath home = inlined_home_of(binary, branches, evidence);
    std::vector<SourceLine> lines;
    for (const std::uint64_t branch : branches) {
        const InlinedPath path = binary.inlined_calls_at(branch);
        lines.push_back(path.size() > home.size() ? path[home.size()].line : *binary.line_at(branch));
    }
    LoopHead head{.line = std::ranges::min(lines, {}, [](const SourceLine& line) {
                      return std::tuple(line.number == 0, line.number, line.column);
                  })};
    for (const InlinedCall& call : home) {
        head.calls.push_back(call.line);
    }
    return head.line.number > 0 ? std::optional(head) : std::nullopt;
}

} // namespace

std::vector<std::optional<LoopHead>> loop_heads(Binary& binary, const FlowGraph& graph, const LoopNest& nest) {
    const std::vector<LoopEvidence> all = gather_loop_evidence(binary, graph, nest);
    std::vector<std::optional<LoopHead>> heads(all.size());
    for (std::size_t loop = all.size(); loop-- > 0;) {
        const LoopEvidence& evidence = all[loop];
        std::optional<LoopHead>& head = heads[loop] = head_among(binary, evidence.branches, evidence);
        head = head ? head : head_among(binary, evidence.others, evidence);
        // With no branch of its own, it is a part of that loop which the compiler has copied.
        if (!head && evidence.repeated_from != LoopNest::none) {
            head = heads[evidence.repeated_from];
        }
    }
    return heads;
}

} // namespace pmubench
