#include "collector/profile/stack_tally.h"

#include <algorithm>

namespace pmubench {

std::size_t StackTally::HashNode::operator()(const Node& node) const noexcept {
    return (node.place.offset * 0x9e3779b97f4a7c15U) ^ (node.place.file << 32U) ^ node.caller;
}

std::uint32_t StackTally::node_of(const Node& node) {
    const auto [entry, is_new] = numbers_.try_emplace(node, static_cast<std::uint32_t>(nodes_.size()));
    if (is_new) {
        nodes_.push_back(node);
    }
    return entry->second;
}

void StackTally::add(std::span<const FilePlace> innermost_first, std::size_t event, const Hits& hits) {
    std::size_t depth = 0;
    for (auto place = innermost_first.rbegin(); place != innermost_first.rend(); ++place, ++depth) {
        if (depth == last_path_.size() || nodes_[last_path_[depth]].place != *place) {
            last_path_.resize(depth);
            last_path_.push_back(node_of({depth == 0 ? no_caller : last_path_.back(), *place}));
        }
    }
    if (depth > 0) {
        ends_[{event, last_path_[depth - 1]}] += hits;
    }
    if (nodes_.size() > most_nodes_) {
        shrink_to(most_nodes_ / 4 * 3);
    }
}

void StackTally::shrink_to(std::size_t most_nodes) {
    while (nodes_.size() > most_nodes && merge_cheap_stacks()) {
        drop_unused_nodes();
    }
}

std::vector<std::uint32_t> StackTally::depth_first_ranks() const {
    std::vector<std::uint32_t> sizes(nodes_.size(), 1);
    for (std::size_t node = nodes_.size(); node-- > 0;) {
        if (nodes_[node].caller != no_caller) {
            sizes[nodes_[node].caller] += sizes[node];
        }
    }
    std::vector<std::uint32_t> ranks(nodes_.size());
    std::vector<std::uint32_t> next_below(nodes_.size());
    std::uint32_t next_outermost = 0;
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
        std::uint32_t& next = nodes_[node].caller == no_caller ? next_outermost : next_below[nodes_[node].caller];
        ranks[node] = next;
        next_below[node] = next + 1;
        next += sizes[node];
    }
    return ranks;
}

// The cheaper half of each event's stacks becomes a quarter. False when there was no pair.
bool StackTally::merge_cheap_stacks() {
    const std::vector<std::uint32_t> ranks = depth_first_ranks();
    const std::size_t before = ends_.size();
    for (auto next = ends_.begin(); next != ends_.end();) {
        std::vector<std::map<End, Hits>::iterator> cheap;
        for (const std::size_t event = next->first.event; next != ends_.end() && next->first.event == event; ++next) {
            cheap.push_back(next);
        }
        std::ranges::stable_sort(cheap, {}, [](const auto& end) { return end->second.events; });
        cheap.resize(cheap.size() / 2 + 1);
        std::ranges::sort(cheap, {}, [&](const auto& end) { return ranks[end->first.node]; });
        for (std::size_t index = 0; index + 1 < cheap.size(); index += 2) {
            auto kept = cheap[index];
            auto dropped = cheap[index + 1];
            const double both = kept->second.events + dropped->second.events;
            if (std::generate_canonical<double, 30>(random_) * both >= kept->second.events) {
                std::swap(kept, dropped);
            }
            merge_variances_[kept->first.event] += 2 * kept->second.events * dropped->second.events;
            kept->second += dropped->second;
            ends_.erase(dropped);
        }
    }
    return ends_.size() < before;
}

void StackTally::drop_unused_nodes() {
    std::vector<bool> used(nodes_.size());
    for (const auto& end : ends_) {
        for (std::uint32_t node = end.first.node; node != no_caller && !used[node]; node = nodes_[node].caller) {
            used[node] = true;
        }
    }
    std::vector<Node> old_nodes;
    old_nodes.swap(nodes_);
    numbers_.clear();
    last_path_.clear();
    std::vector<std::uint32_t> renumbered(old_nodes.size());
    for (std::size_t node = 0; node < old_nodes.size(); ++node) {
        if (used[node]) {
            const std::uint32_t caller = old_nodes[node].caller;
            renumbered[node] = node_of({caller == no_caller ? caller : renumbered[caller], old_nodes[node].place});
        }
    }
    std::map<End, Hits> ends;
    while (!ends_.empty()) {
        auto end = ends_.extract(ends_.begin());
        end.key().node = renumbered[end.key().node];
        ends.insert(ends.end(), std::move(end));
    }
    ends_.swap(ends);
}

} // namespace pmubench
