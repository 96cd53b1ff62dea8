#include "collector/profile/code/flow_graph.h"

#include "collector/profile/code/jump_tables.h"

#include <algorithm>
#include <utility>

namespace pmubench {
namespace {

void add_direct_edges(FlowGraph& graph, const CodeImage& image) {
    using Flow = Instruction::Flow;
    for (std::size_t node = 0; node < graph.instructions.size(); ++node) {
        const Instruction& instruction = graph.instructions[node];
        const bool goes_on = instruction.flow == Flow::next || instruction.flow == Flow::branch ||
                             (instruction.flow == Flow::call && !image.never_returns(instruction));
        if (goes_on && node + 1 < graph.instructions.size() &&
            graph.instructions[node + 1].address == instruction.address + instruction.length &&
            std::ranges::find(graph.entries, node + 1) == graph.entries.end()) {
            graph.successors[node].push_back(node + 1);
        }
        if (instruction.flow == Flow::jump || instruction.flow == Flow::branch) {
            if (const auto target = graph.node_at(instruction.target)) {
                graph.successors[node].push_back(*target);
            }
        }
    }
}

// A table ends at its bound, at the next table, or at the first entry that leads to no instruction of the function.
std::vector<std::size_t> table_targets(const FlowGraph& graph, const CodeImage& image, const JumpTable& table,
                                       std::uint64_t next_table) {
    constexpr std::uint64_t longest_table = 1 << 16;
    std::string_view entries = image.bytes_from(table.address).substr(0, next_table - table.address);
    std::vector<std::size_t> targets;
    for (; entries.size() >= table.entry_bytes && targets.size() < std::min(table.most_entries, longest_table);
         entries.remove_prefix(table.entry_bytes)) {
        const auto target = graph.node_at(table.target_of(entries));
        if (!target) {
            break;
        }
        targets.push_back(*target);
    }
    return targets;
}

void add_table_edges(FlowGraph& graph, const CodeImage& image) {
    const std::map<std::size_t, JumpTable> tables = guess_jump_tables(graph.instructions);
    std::map<std::uint64_t, JumpTable> by_address;
    for (const auto& entry : tables) {
        JumpTable& table = by_address.try_emplace(entry.second.address, entry.second).first->second;
        table.most_entries = std::max(table.most_entries, entry.second.most_entries);
    }
    std::map<std::uint64_t, std::size_t> nodes;
    for (const auto& [address, table] : by_address) {
        const auto next = by_address.upper_bound(address);
        auto targets = table_targets(graph, image, table, next != by_address.end() ? next->first : UINT64_MAX);
        if (!targets.empty()) {
            nodes.emplace(address, graph.successors.size());
            graph.successors.push_back(std::move(targets));
        }
    }
    for (const auto& [jump, table] : tables) {
        if (const auto node = nodes.find(table.address); node != nodes.end()) {
            graph.successors[jump].push_back(node->second);
        }
    }
}

// A computed jump whose table was not found may lead to any code that nothing else leads to.
void add_edges_to_unreached_code(FlowGraph& graph) {
    std::vector<std::size_t> ways_in(graph.successors.size());
    for (const std::vector<std::size_t>& targets : graph.successors) {
        for (const std::size_t target : targets) {
            ++ways_in[target];
        }
    }
    for (const std::size_t entry : graph.entries) {
        ++ways_in[entry];
    }
    std::vector<std::size_t> unreached;
    for (std::size_t node = 0; node < graph.instructions.size(); ++node) {
        std::vector<std::size_t>& targets = graph.successors[node];
        if (ways_in[node] == 0 && graph.instructions[node].is_padding) {
            for (const std::size_t target : std::exchange(targets, {})) {
                --ways_in[target];
            }
        } else if (ways_in[node] == 0) {
            unreached.push_back(node);
        }
        if (graph.instructions[node].flow == Instruction::Flow::computed_jump && targets.empty()) {
            targets.push_back(graph.successors.size());
        }
    }
    graph.successors.push_back(std::move(unreached));
}

} // namespace

std::optional<std::size_t> FlowGraph::node_at(std::uint64_t address) const {
    const auto found = std::ranges::lower_bound(instructions, address, {}, &Instruction::address);
    if (found == instructions.end() || found->address != address) {
        return std::nullopt;
    }
    return static_cast<std::size_t>(found - instructions.begin());
}

FlowGraph flow_graph_of(const CodeImage& image, std::vector<CodeRange> parts) {
    FlowGraph graph;
    std::ranges::sort(parts, {}, &CodeRange::address);
    for (const CodeRange& part : parts) {
        image.sweep(part, [&](const Instruction& instruction) {
            if (graph.instructions.empty() || instruction.address > graph.instructions.back().address) {
                graph.instructions.push_back(instruction); // unless parts overlap
            }
            return true;
        });
    }
    std::ranges::stable_sort(parts, std::greater(), &CodeRange::size);
    for (const CodeRange& part : parts) {
        if (const auto entry = graph.node_at(part.address)) {
            graph.entries.push_back(*entry);
        }
    }
    graph.successors.resize(graph.instructions.size());
    add_direct_edges(graph, image);
    add_table_edges(graph, image);
    add_edges_to_unreached_code(graph);
    return graph;
}

} // namespace pmubench
