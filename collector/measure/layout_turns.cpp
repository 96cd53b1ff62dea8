#include "collector/measure/layout_turns.h"

#include <algorithm>
#include <array>

namespace pmubench {
namespace {

struct LayoutLook {
    std::size_t layouts, pairs;
};
// Ten layouts are the fewest whose signed ranks can show a change, and fifteen the fewest for `unchanged`.
constexpr auto layout_looks = std::to_array<LayoutLook>({{10, 20}, {15, 45}, {22, 88}, {32, 160}, {256, 256}});

} // namespace

std::size_t LayoutTurns::goal(std::size_t affordable, const std::function<bool()>& is_settled) {
    if (pairs_ < goal_) {
        return goal_;
    }
    if (looks_ > 0 && (fixed_ || looks_ == layout_looks.size() || is_settled())) {
        return 0;
    }
    const LayoutLook look = fixed_ ? LayoutLook{*fixed_, *fixed_} : layout_looks.at(looks_);
    ++looks_;
    const std::size_t reached = pairs_of_layout_.size() + (std::max(affordable, pairs_) - pairs_);
    pairs_of_layout_.resize(supply_.provide(std::clamp<std::size_t>(reached, 1, look.layouts)));
    return goal_ = look.pairs;
}

std::uint64_t LayoutTurns::begin_pair() {
    const auto least_run = std::ranges::min_element(pairs_of_layout_);
    ++*least_run;
    ++pairs_;
    return supply_.use(static_cast<std::size_t>(least_run - pairs_of_layout_.begin()));
}

} // namespace pmubench
