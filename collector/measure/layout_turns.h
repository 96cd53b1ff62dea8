#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace pmubench {

// The same programs, linked in other orders.
class LayoutSupply {
  public:
    virtual ~LayoutSupply() = default;
    // Links more if need be and possible. Says how many of those wanted there are: at least one.
    virtual std::size_t provide(std::size_t wanted) = 0;
    // Puts one in the place of every side's programs, and gives its seed.
    virtual std::uint64_t use(std::size_t layout) = 0;
};

// Spreads pairs of runs evenly over layouts, and adds to both until the verdicts are settled.
class LayoutTurns {
  public:
    // `fixed` is the number of pairs, if the user chose it.
    LayoutTurns(LayoutSupply& supply, std::optional<std::size_t> fixed) : supply_(supply), fixed_(fixed) {}

    // The pairs at the next look; 0 when it is over. No layout is linked that the `affordable` pairs would not reach.
    std::size_t goal(std::size_t affordable, const std::function<bool()>& is_settled);
    // Puts the layout of the next pair in place, and gives its seed.
    std::uint64_t begin_pair();

  private:
    LayoutSupply& supply_;
    std::optional<std::size_t> fixed_;
    std::vector<std::size_t> pairs_of_layout_;
    std::size_t pairs_ = 0, goal_ = 0, looks_ = 0;
};

} // namespace pmubench
