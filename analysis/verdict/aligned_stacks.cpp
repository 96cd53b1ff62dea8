#include "analysis/verdict/aligned_stacks.h"

#include "analysis/model/inclusive.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <unordered_map>
#include <utility>

namespace pmubench {
namespace {

constexpr std::size_t longest_folded_cycle = 8;
constexpr std::size_t most_inlined_levels = 8;

// One side by names alone, under a root, and with its recursion folded.
struct FoldedSide {
    std::vector<CallNode> nodes{{}};
    std::vector<std::vector<std::uint32_t>> callees{{}};
    std::vector<double> own{0}, inclusive;
    std::vector<std::uint32_t> node_of;
    double variance_per_cost = 0; // of a mean over the runs

    FoldedSide(const StackSide& side, const std::vector<std::uint32_t>& name_of_frame) {
        const CallStacks& stacks = side.profile->stacks;
        const std::vector<double> costs = own_costs(stacks, *side.column);
        std::unordered_map<std::uint64_t, std::uint32_t> calls;
        for (const CallNode& node : stacks.nodes) {
            const CallNode call{node.parent == CallNode::none ? 0 : node_of[node.parent], name_of_frame[node.frame]};
            const auto [known, is_new] = calls.try_emplace(std::uint64_t{call.parent} << 32U | call.frame, 0);
            if (is_new) {
                known->second = end_of_repeat(call);
            }
            if (known->second == CallNode::none) {
                known->second = static_cast<std::uint32_t>(nodes.size());
                callees[call.parent].push_back(known->second);
                nodes.push_back(call);
                callees.emplace_back();
                own.push_back(0);
            }
            own[known->second] += costs[node_of.size()];
            node_of.push_back(known->second);
        }
        inclusive = with_callees(nodes, own);
        variance_per_cost = side.column->sample_weight / static_cast<double>(side.column->runs.size());
    }

    // For a call that ends "a b a b", the node of "a b". Only whole repeats are folded, so no name is lost.
    std::uint32_t end_of_repeat(const CallNode& call) const {
        std::array<std::uint32_t, 2 * longest_folded_cycle> above{}, names{call.frame};
        std::size_t count = 1;
        for (std::uint32_t node = call.parent; node != 0 && count < names.size(); node = nodes[node].parent) {
            above.at(count) = node;
            names.at(count++) = nodes[node].frame;
        }
        for (std::size_t length = 1; 2 * length <= count; ++length) {
            if (std::equal(names.begin(), names.begin() + length, names.begin() + length)) {
                return above.at(length);
            }
        }
        return CallNode::none;
    }
};

// The nodes of both sides that become one.
struct MatchedCalls {
    std::array<std::vector<std::uint32_t>, 2> members;
    std::array<std::vector<std::uint32_t>, 2> tail_calls; // calls of its caller that are really its own
    std::array<double, 2> cost{};
    bool without_callees = false; // they were handed to its caller

    bool is_only_on(std::size_t side) const { return cost.at(side) > 0 && cost.at(1 - side) == 0; }
};

// What one node of the aligned tree calls.
struct MatchedCallees {
    std::map<std::uint32_t, MatchedCalls> by_name;
    std::vector<std::pair<std::uint32_t, MatchedCalls>> wrappers;
    std::array<double, 2> own{};
};

class StackAligner {
  public:
    StackAligner(const StackSides& sides, AlignmentHints hints)
        : instrumented_(hints.instrumented), scale_{hints.drift, 1},
          folded_{FoldedSide(sides[0], names_of(sides, 0)), FoldedSide(sides[1], names_of(sides, 1))},
          placed_{std::vector<std::uint32_t>(folded_[0].nodes.size()),
                  std::vector<std::uint32_t>(folded_[1].nodes.size())} {}

    AlignedStacks align() && {
        std::vector<std::pair<CallNode, MatchedCalls>> waiting(1);
        waiting.front().second.members = {std::vector<std::uint32_t>{0}, std::vector<std::uint32_t>{0}};
        while (!waiting.empty()) {
            const auto [call, matched] = std::move(waiting.back());
            waiting.pop_back();
            const auto node = static_cast<std::uint32_t>(aligned_.nodes.size());
            aligned_.nodes.push_back(call);
            MatchedCallees callees;
            absorb(callees, matched, node);
            match_renamed(callees);
            restore_tail_calls(callees);
            for (std::size_t level = 0; level < most_inlined_levels && inline_one_sided(callees, node);) {
                ++level;
            }
            const auto first = std::ssize(waiting);
            for (auto& [name, calls] : callees.wrappers) {
                waiting.emplace_back(CallNode{node, name}, std::move(calls));
            }
            for (auto& [name, calls] : callees.by_name) {
                waiting.emplace_back(CallNode{node, name}, std::move(calls));
            }
            std::stable_sort(waiting.begin() + first, waiting.end(), [&](const auto& a, const auto& b) {
                return aligned_.names[a.first.frame] > aligned_.names[b.first.frame];
            });
        }
        for (const std::size_t side : {0, 1}) {
            std::vector<double> own(aligned_.nodes.size());
            for (std::size_t node = 0; node < placed_[side].size(); ++node) {
                own[placed_[side][node]] += folded_[side].own[node];
            }
            aligned_.inclusive[side] = with_callees(aligned_.nodes, std::move(own));
            for (const std::uint32_t node : folded_[side].node_of) {
                aligned_.node_of[side].push_back(placed_[side][node]);
            }
        }
        return std::move(aligned_);
    }

  private:
    std::vector<std::uint32_t> names_of(const StackSides& sides, std::size_t side) {
        const std::string& own = sides[side].profile->executable;
        const std::string& candidate = sides[1].profile->executable;
        std::vector<std::uint32_t> numbers;
        for (const Frame& frame : sides[side].profile->stacks.frames) {
            const bool is_stripped = !own.empty() && !candidate.empty() && frame.function == Site::unnamed_in(own);
            const std::string name = is_stripped ? Site::unnamed_in(candidate) : frame.function;
            const auto [known, is_new] = numbers_.try_emplace(name, static_cast<std::uint32_t>(aligned_.names.size()));
            if (is_new) {
                aligned_.names.push_back(name);
            }
            numbers.push_back(known->second);
        }
        return numbers;
    }

    void add_callee(MatchedCallees& callees, std::size_t side, std::uint32_t callee) const {
        MatchedCalls& calls = callees.by_name[folded_[side].nodes[callee].frame];
        calls.members[side].push_back(callee);
        calls.cost[side] += scale_[side] * folded_[side].inclusive[callee];
    }

    void add_callees(MatchedCallees& callees, const MatchedCalls& callers) const {
        for (const std::size_t side : {0, 1}) {
            for (const std::uint32_t member : callers.members[side]) {
                for (const std::uint32_t callee : folded_[side].callees[member]) {
                    add_callee(callees, side, callee);
                }
            }
            for (const std::uint32_t callee : callers.tail_calls[side]) {
                add_callee(callees, side, callee);
            }
        }
    }

    // Makes the calls part of `node`.
    void absorb(MatchedCallees& callees, const MatchedCalls& calls, std::uint32_t node) {
        for (const std::size_t side : {0, 1}) {
            for (const std::uint32_t member : calls.members[side]) {
                placed_[side][member] = node;
                callees.own[side] += scale_[side] * folded_[side].own[member];
            }
        }
        if (!calls.without_callees) {
            add_callees(callees, calls);
        }
    }

    // A function that ends by jumping to another has left the stack. Where only one side does so, the other shows
    // whose call it is.
    void restore_tail_calls(MatchedCallees& callees) const {
        std::map<std::uint32_t, std::pair<double, std::uint32_t>> likeliest; // by callee: a cost, and its caller
        for (const auto& [name, caller] : callees.by_name) {
            MatchedCallees below;
            if (callees.by_name.size() > 1 && caller.cost[0] > 0 && caller.cost[1] > 0) {
                add_callees(below, caller);
            }
            for (const auto& [callee, inner] : below.by_name) {
                const std::size_t side = inner.is_only_on(0) ? 1 : 0; // that jumps
                const auto outer = callees.by_name.find(callee);
                if (inner.is_only_on(1 - side) && outer != callees.by_name.end() && outer->second.is_only_on(side) &&
                    4 * inner.cost[1 - side] >= outer->second.cost[side]) {
                    likeliest[callee] = std::max(likeliest[callee], std::pair(inner.cost[1 - side], name));
                }
            }
        }
        for (const auto& [callee, found] : likeliest) {
            const MatchedCalls moved = std::move(callees.by_name.extract(callee).mapped());
            MatchedCalls& caller = callees.by_name.at(found.second);
            for (const std::size_t side : {0, 1}) {
                std::ranges::copy(moved.members[side], std::back_inserter(caller.tail_calls[side]));
                caller.cost[side] += moved.cost[side];
            }
        }
    }

    // Nearly all the work is under one name here and under another there, as when stacks start with the program's name.
    void match_renamed(MatchedCallees& callees) const {
        constexpr double nearly_all = 0.9;
        std::array<std::uint32_t, 2> names{};
        MatchedCallees below;
        for (const std::size_t side : {0, 1}) {
            double total = callees.own[side];
            for (const auto& entry : callees.by_name) {
                total += entry.second.cost[side];
            }
            const auto sole = std::ranges::find_if(callees.by_name, [&](const auto& entry) {
                return entry.second.is_only_on(side) && entry.second.cost[side] >= nearly_all * total;
            });
            if (sole == callees.by_name.end()) {
                return;
            }
            names[side] = sole->first;
            add_callees(below, sole->second);
        }
        double shared = 0;
        for (const auto& entry : below.by_name) {
            shared += entry.second.cost[1] > 0 ? entry.second.cost[0] : 0;
        }
        if (2 * shared >= callees.by_name[names[0]].cost[0]) {
            const MatchedCalls old = std::move(callees.by_name.extract(names[0]).mapped());
            MatchedCalls& renamed = callees.by_name[names[1]];
            for (const std::size_t side : {0, 1}) {
                renamed.members[side].insert(renamed.members[side].end(), old.members[side].begin(),
                                             old.members[side].end());
                renamed.cost[side] += old.cost[side];
            }
        }
    }

    // How much of a call's cost the other side has in the caller instead.
    struct Counterpart {
        double cost = 0, variance = 0;
        double own = 0, of_own = 0; // the call's own cost, and the part of it that is in the caller's own
    };
    Counterpart counterpart_of(const MatchedCalls& calls, std::size_t side, const MatchedCallees& callees) const {
        const FoldedSide& tree = folded_[side];
        std::map<std::uint32_t, double> by_name;
        double own = 0;
        std::vector<std::uint32_t> level = calls.members[side];
        for (std::size_t depth = 0; depth < most_inlined_levels && !level.empty(); ++depth) {
            for (const std::uint32_t member : std::exchange(level, {})) {
                own += scale_[side] * tree.own[member];
                for (const std::uint32_t callee : tree.callees[member]) {
                    const auto known = callees.by_name.find(tree.nodes[callee].frame);
                    if (known != callees.by_name.end() && known->second.cost[1 - side] > 0) {
                        by_name[known->first] += scale_[side] * tree.inclusive[callee];
                    } else {
                        level.push_back(callee);
                    }
                }
            }
        }
        Counterpart found{.own = own};
        const auto take = [&](double offered, const std::array<double, 2>& there) {
            constexpr double noise_of_runs = 0.1;
            const double taken = std::clamp(there[1 - side] - there[side], 0.0, offered);
            const double variance = there[side] * (folded_[0].variance_per_cost + folded_[1].variance_per_cost);
            if (taken == 0 || (instrumented_ && side == 1 && variance > 0 &&
                               taken < 3 * std::sqrt(variance) + noise_of_runs * there[side])) {
                return 0.0;
            }
            found.cost += taken;
            found.variance += variance;
            return taken;
        };
        found.of_own = take(own, callees.own);
        for (const auto& [name, cost] : by_name) {
            take(cost, callees.by_name.at(name).cost);
        }
        return found;
    }

    // Takes out the calls that only one side makes and whose work the other side does in the caller.
    bool inline_one_sided(MatchedCallees& callees, std::uint32_t node) {
        std::vector<std::pair<double, std::uint32_t>> one_sided;
        for (const auto& [name, calls] : callees.by_name) {
            if (calls.is_only_on(0) || calls.is_only_on(1)) {
                one_sided.emplace_back(calls.cost[0] + calls.cost[1], name);
            }
        }
        std::ranges::sort(one_sided, std::greater<>());
        bool any = false;
        for (const auto& entry : one_sided) {
            MatchedCalls& calls = callees.by_name.at(entry.second);
            const std::size_t side = calls.is_only_on(0) ? 0 : 1;
            constexpr double few_samples = 8; // which may well all fall on one side
            if (!calls.is_only_on(side) || calls.cost[side] < few_samples * folded_[side].variance_per_cost) {
                continue;
            }
            // A helper may also have grown to four times its cost; it takes better evidence to believe that.
            const Counterpart found = counterpart_of(calls, side, callees);
            if (2 * found.cost < calls.cost[side] &&
                (4 * found.cost < calls.cost[side] || found.cost < 3 * std::sqrt(found.variance))) {
                continue;
            }
            MatchedCalls taken = std::move(callees.by_name.extract(entry.second).mapped());
            if (4 * found.of_own >= found.own || 20 * found.own < taken.cost[side]) {
                absorb(callees, taken, node);
            } else { // a wrapper that does work of its own keeps its name for that
                add_callees(callees, taken);
                taken.without_callees = true;
                callees.wrappers.emplace_back(entry.second, std::move(taken));
            }
            any = true;
        }
        return any;
    }

    AlignedStacks aligned_{.names = {"all"}};
    std::unordered_map<std::string, std::uint32_t> numbers_;
    bool instrumented_;
    std::array<double, 2> scale_;
    std::array<FoldedSide, 2> folded_;
    std::array<std::vector<std::uint32_t>, 2> placed_; // the aligned node of each folded one
};

} // namespace

AlignedStacks align_stacks(const StackSides& sides, AlignmentHints hints) {
    return StackAligner(sides, hints).align();
}

} // namespace pmubench
