#include "analysis/report/view/path_outline.h"

#include "analysis/base/text.h"
#include "analysis/report/document/width.h"

#include <algorithm>
#include <map>

namespace pmubench {
namespace {

struct OutlineNode {
    std::string name;
    std::vector<std::size_t> callees;
    std::optional<std::size_t> path;
    bool starts_line = false;
};

std::vector<OutlineNode> outline_nodes(const std::vector<OutlinedPath>& paths) {
    std::vector<OutlineNode> nodes(1);
    std::map<std::pair<std::size_t, std::string_view>, std::size_t> known;
    for (std::size_t index = 0; index < paths.size(); ++index) {
        const std::vector<std::string>& frames = paths[index].frames;
        const auto main = static_cast<std::size_t>(std::ranges::find(frames, "main") - frames.begin());
        std::size_t node = 0;
        for (std::size_t at = main < frames.size() ? main : 0; at < frames.size(); ++at) {
            const auto [entry, is_new] = known.try_emplace({node, frames[at]}, nodes.size());
            if (is_new) {
                nodes[node].callees.push_back(entry->second);
                nodes.push_back({frames[at]});
            }
            node = entry->second;
            nodes[node].starts_line = nodes[node].starts_line || at == paths[index].focus || at == main + 1;
        }
        nodes[node].path = nodes[node].path.value_or(index);
    }
    return nodes;
}

// The first call and the last tell the most.
std::string outline_chain(std::vector<std::string> names) {
    constexpr std::size_t widest_name = 60, widest_chain = 36;
    names.erase(std::unique(names.begin(), names.end()), names.end());
    for (std::string& name : names) {
        name = elide(printable(name), widest_name);
    }
    std::string tail = names.back();
    std::size_t shown = names.size() - 1;
    for (; shown > 1 && width_of(names.front() + names[shown - 1] + tail) + 6 <= widest_chain; --shown) {
        tail = names[shown - 1] + " > " + tail;
    }
    return shown == 0 ? tail : names.front() + (shown > 1 ? " > … > " : " > ") + tail;
}

} // namespace

std::vector<OutlineLine> outline_of(const std::vector<OutlinedPath>& paths) {
    const std::vector<OutlineNode> nodes = outline_nodes(paths);
    std::vector<OutlineLine> lines;
    std::vector<std::pair<std::size_t, std::size_t>> waiting; // a node and its depth
    const auto queue_callees = [&](std::size_t node, std::size_t depth) {
        std::for_each(nodes[node].callees.rbegin(), nodes[node].callees.rend(),
                      [&](std::size_t callee) { waiting.emplace_back(callee, depth); });
    };
    for (queue_callees(0, 0); !waiting.empty();) {
        auto [node, depth] = waiting.back();
        waiting.pop_back();
        std::vector<std::string> names{nodes[node].name};
        while (!nodes[node].path && nodes[node].callees.size() == 1 && !nodes[nodes[node].callees[0]].starts_line) {
            node = nodes[node].callees[0];
            names.push_back(nodes[node].name);
        }
        std::string indent;
        for (std::size_t level = 1; level <= depth; ++level) {
            indent += level == depth ? "└\u00a0" : "\u00a0\u00a0"; // which no format collapses
        }
        lines.push_back({indent + outline_chain(std::move(names)), nodes[node].path});
        queue_callees(node, depth + 1);
    }
    return lines;
}

} // namespace pmubench
