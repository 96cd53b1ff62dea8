#include "collector/profile/code/loop_nest.h"

#include <algorithm>
#include <utility>

namespace pmubench {
namespace {

// Tarjan's strongly connected components, found anew inside each of them.
class NestFinder {
  public:
    explicit NestFinder(const std::vector<std::vector<std::size_t>>& successors)
        : successors_(successors), number_(successors.size()), lowest_(successors.size()) {
        nest_.innermost.assign(successors.size(), LoopNest::none);
    }

    LoopNest find(const std::vector<std::size_t>& roots) && {
        split(LoopNest::none, roots);
        for (std::size_t loop = 0; loop < nest_.loops.size(); ++loop) {
            const std::vector<std::size_t> members = std::move(members_[loop]);
            if (nest_.loops[loop].depth < LoopNest::deepest) {
                split(loop, members);
            }
        }
        return std::move(nest_);
    }

  private:
    static constexpr std::size_t unvisited = 0, finished = SIZE_MAX;

    void split(std::size_t loop, const std::vector<std::size_t>& nodes) {
        for (const std::size_t node : nodes) {
            number_[node] = unvisited;
        }
        for (const std::size_t node : nodes) {
            if (number_[node] == unvisited) {
                search(loop, node);
            }
        }
    }

    bool follows_edge_to(std::size_t loop, std::size_t node) const {
        return nest_.innermost[node] == loop && (loop == LoopNest::none || node != nest_.loops[loop].header);
    }

    void search(std::size_t loop, std::size_t root) {
        std::vector<std::pair<std::size_t, std::size_t>> path; // nodes, and how many of their edges are done
        const auto enter = [&](std::size_t node) {
            number_[node] = lowest_[node] = ++visits_;
            open_.push_back(node);
            path.emplace_back(node, 0);
        };
        for (enter(root); !path.empty();) {
            const std::size_t node = path.back().first;
            if (path.back().second < successors_[node].size()) {
                const std::size_t next = successors_[node][path.back().second++];
                if (follows_edge_to(loop, next) && number_[next] == unvisited) {
                    enter(next);
                } else if (follows_edge_to(loop, next)) {
                    lowest_[node] = std::min(lowest_[node], number_[next]);
                }
                continue;
            }
            path.pop_back();
            if (lowest_[node] == number_[node]) {
                close_component(loop, node);
            } else {
                lowest_[path.back().first] = std::min(lowest_[path.back().first], lowest_[node]);
            }
        }
    }

    void close_component(std::size_t outer, std::size_t header) {
        const auto start = std::find(open_.rbegin(), open_.rend(), header).base() - 1;
        std::vector<std::size_t> members(start, open_.end());
        open_.erase(start, open_.end());
        const bool is_loop = members.size() > 1 ||
                             (follows_edge_to(outer, header) && std::ranges::count(successors_[header], header) > 0);
        for (const std::size_t member : members) {
            number_[member] = finished;
            nest_.innermost[member] = is_loop ? nest_.loops.size() : outer;
        }
        if (is_loop) {
            nest_.loops.push_back({header, outer, outer == LoopNest::none ? 1 : nest_.loops[outer].depth + 1});
            members_.push_back(std::move(members));
        }
    }

    const std::vector<std::vector<std::size_t>>& successors_;
    LoopNest nest_;
    std::vector<std::vector<std::size_t>> members_; // of each loop, its header first
    std::vector<std::size_t> number_, lowest_, open_;
    std::size_t visits_ = 0;
};

} // namespace

bool LoopNest::holds(std::size_t loop, std::size_t node) const {
    std::size_t around = innermost[node];
    while (around != none && around != loop) {
        around = loops[around].outer;
    }
    return around == loop;
}

LoopNest loop_nest_of(const std::vector<std::vector<std::size_t>>& successors, std::vector<std::size_t> entries) {
    for (std::size_t node = 0; node < successors.size(); ++node) {
        entries.push_back(node); // for code that only an exception leads to
    }
    return NestFinder(successors).find(entries);
}

} // namespace pmubench
