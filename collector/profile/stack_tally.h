#pragma once

#include "collector/profile/address_space.h"
#include "collector/profile/hits.h"

#include <random>
#include <span>
#include <unordered_map>

namespace pmubench {

// The stacks of one run, as a tree of places whose size is bounded.
//
// Once it is full, stacks that cost little are merged in pairs of neighbours: one of the two, drawn in proportion
// to its cost, takes the cost of both. What the two share keeps its value, and the rest keeps its expected value.
class StackTally {
  public:
    static constexpr std::uint32_t no_caller = UINT32_MAX;
    static constexpr FilePlace cut_short{SIZE_MAX}; // stands outermost in a stack whose start is unknown

    struct Node {
        std::uint32_t caller = no_caller; // an earlier node
        FilePlace place;
        bool operator==(const Node&) const = default;
    };
    struct End {
        std::size_t event = 0;
        std::uint32_t node = 0;
        auto operator<=>(const End&) const = default;
    };

    StackTally() = default;
    explicit StackTally(std::size_t most_nodes) : most_nodes_(most_nodes) {}

    void add(std::span<const FilePlace> innermost_first, std::size_t event, const Hits& hits);
    void shrink_to(std::size_t most_nodes);
    const std::vector<Node>& nodes() const { return nodes_; }
    const std::map<End, Hits>& ends() const { return ends_; }
    // By event: what the draws have added to the variances of all stacks together.
    const std::map<std::size_t, double>& merge_variances() const { return merge_variances_; }

  private:
    struct HashNode {
        std::size_t operator()(const Node& node) const noexcept;
    };
    std::uint32_t node_of(const Node& node);
    std::vector<std::uint32_t> depth_first_ranks() const;
    bool merge_cheap_stacks();
    void drop_unused_nodes();

    std::size_t most_nodes_ = 250'000;
    std::vector<Node> nodes_;
    std::unordered_map<Node, std::uint32_t, HashNode> numbers_;
    std::map<End, Hits> ends_;
    std::map<std::size_t, double> merge_variances_;
    std::vector<std::uint32_t> last_path_; // outermost first; the next stack mostly starts alike
    std::minstd_rand random_;
};

} // namespace pmubench
