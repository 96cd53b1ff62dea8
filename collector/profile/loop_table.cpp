#include "collector/profile/loop_table.h"

#include "collector/profile/code_hash.h"
#include "collector/profile/loop_head.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace pmubench {
namespace {

constexpr std::uint64_t largest_searched_function = 4 << 20;

// What makes cycles in the machine code one loop of the source. They sort as they are written.
struct LoopOrigin {
    std::vector<std::tuple<int, std::string_view, int>> calls; // line, path and column
    int line = 0;
    std::string_view path;
    int column = 0;            // only where a loop around it is on the same line
    std::uint64_t address = 0; // only without a line
    auto operator<=>(const LoopOrigin&) const = default;
};

struct WrittenLoop {
    Loop* loop = nullptr;
    std::string operations;
};
using WrittenLoops = std::map<LoopOrigin, WrittenLoop>;

std::string short_line(std::string_view path, int number) {
    return fmt::format("{}:{}", path.substr(path.rfind('/') + 1), number);
}

LoopOrigin loop_origin(const LoopHead& head) {
    LoopOrigin origin{.line = head.line.number, .path = head.line.path};
    for (const SourceLine& call : head.calls) {
        origin.calls.emplace_back(call.number, call.path, call.column);
    }
    return origin;
}

std::vector<LoopOrigin> loop_origins(Binary& binary, const FlowGraph& graph, const LoopNest& nest) {
    const std::vector<std::optional<LoopHead>> heads = loop_heads(binary, graph, nest);
    std::vector<LoopOrigin> origins(heads.size());
    for (std::size_t node = graph.instructions.size(); node-- > 0;) {
        if (const std::size_t own = nest.innermost[node]; own != LoopNest::none) {
            origins[own].address = graph.instructions[node].address;
        }
    }
    for (std::size_t loop = 0; loop < heads.size(); ++loop) {
        if (!heads[loop]) {
            continue;
        }
        origins[loop] = loop_origin(*heads[loop]);
        const std::size_t outer = nest.loops[loop].outer;
        if (outer != LoopNest::none && heads[outer] && loop_origin(*heads[outer]) == origins[loop]) {
            const int column = heads[loop]->line.column;
            origins[loop].column = column == heads[outer]->line.column ? origins[outer].column : column;
        }
    }
    return origins;
}

// The loop of a helper that is inlined twice is told apart by the outermost call that differs.
std::string loop_name(const LoopOrigin& origin, const std::vector<const LoopOrigin*>& on_its_line) {
    std::string name =
        short_line(origin.path, origin.line) + (origin.column > 0 ? fmt::format(":{}", origin.column) : "");
    std::set<std::size_t> telling_calls;
    for (const LoopOrigin* other : on_its_line) {
        telling_calls.insert(std::ranges::mismatch(origin.calls, other->calls).in1 - origin.calls.begin());
    }
    telling_calls.erase(origin.calls.size());
    for (auto call = telling_calls.rbegin(); call != telling_calls.rend(); ++call) {
        name += " from " + short_line(std::get<1>(origin.calls[*call]), std::get<0>(origin.calls[*call]));
    }
    return name;
}

void name_loops(Binary& binary, WrittenLoops& written) {
    std::map<std::string, std::vector<const LoopOrigin*>> by_line;
    for (const auto& entry : written) {
        by_line[short_line(entry.first.path, entry.first.line)].push_back(&entry.first);
    }
    std::map<std::string, int> taken;
    for (auto& [origin, found] : written) {
        std::string& head = found.loop->head;
        if (origin.line > 0) {
            head = loop_name(origin, by_line[short_line(origin.path, origin.line)]);
        } else if (const Symbol* part = binary.symbol_at(origin.address)) {
            head = fmt::format("+{:#x}", origin.address - part->address);
        } else {
            head = fmt::format("{:#x}", origin.address);
        }
        if (const int count = ++taken[head]; count > 1) {
            head += fmt::format(" #{}", count);
        }
    }
}

void mark_loops(WrittenLoops& written, bool is_named) {
    std::vector<std::pair<std::vector<int>, WrittenLoop*>> in_order;
    std::map<std::string, std::pair<int, int>> alike; // how many there are, and how many have been marked
    for (auto& [origin, found] : written) {
        std::vector<int>& lines = in_order.emplace_back(std::vector<int>(), &found).first;
        for (const auto& call : origin.calls) {
            lines.push_back(std::get<0>(call));
        }
        lines.push_back(origin.line);
        ++alike[found.operations].first;
    }
    std::ranges::stable_sort(in_order, {}, [](const auto& entry) -> const auto& { return entry.first; });
    std::string depths;
    for (const auto& entry : in_order) {
        depths += fmt::format("{} ", entry.second->loop->depth);
    }
    const std::string shape = code_hash(depths);
    for (std::size_t index = 0; index < in_order.size(); ++index) {
        const WrittenLoop& found = *in_order[index].second;
        auto& [count, marked] = alike[found.operations];
        found.loop->code = code_hash(fmt::format("{}{} of {}", found.operations, ++marked, count));
        found.loop->place = is_named ? code_hash(fmt::format("{} in {}", index, shape)) : "";
    }
}

bool is_within(const Loop* loop, const Loop* around) {
    while (loop != nullptr && loop != around) {
        loop = loop->outer;
    }
    return loop != nullptr;
}

// Where its copies lie at different depths, as when an outer loop's first round is peeled off, the deepest counts.
void nest_written_loops(const LoopNest& nest, const std::vector<WrittenLoop*>& of_cycle) {
    for (std::size_t cycle = of_cycle.size(); cycle-- > 0;) {
        Loop* loop = of_cycle[cycle]->loop;
        std::size_t outer = nest.loops[cycle].outer;
        while (outer != LoopNest::none && is_within(of_cycle[outer]->loop, loop)) {
            outer = nest.loops[outer].outer;
        }
        if (outer != LoopNest::none && loop->outer == nullptr) {
            loop->outer = of_cycle[outer]->loop;
        }
    }
    for (const WrittenLoop* written : of_cycle) {
        written->loop->depth = 0;
        for (const Loop* around = written->loop; around != nullptr; around = around->outer) {
            ++written->loop->depth;
        }
    }
}

} // namespace

void LoopTable::search(const std::vector<CodeRange>& parts, bool is_named, FunctionLoops& found) {
    const FlowGraph graph = flow_graph_of(bounds_.image(), parts);
    const LoopNest nest = loop_nest_of(graph.successors, graph.entries);
    const auto first_line =
        graph.entries.empty() ? std::nullopt : binary_.line_at(graph.instructions[graph.entries[0]].address);
    WrittenLoops written;
    std::vector<WrittenLoop*> of_cycle;
    for (const LoopOrigin& origin : loop_origins(binary_, graph, nest)) {
        WrittenLoop& entry = *of_cycle.emplace_back(&written[origin]);
        entry.loop = entry.loop != nullptr ? entry.loop : &found.loops.emplace_back();
        if (first_line && origin.calls.empty() && origin.column == 0 && origin.path == first_line->path) {
            entry.loop->line_offset = origin.line - first_line->number;
        }
    }
    for (std::size_t node = 0; node < graph.instructions.size(); ++node) {
        const Instruction& instruction = graph.instructions[node];
        WrittenLoop* entry = nest.innermost[node] != LoopNest::none ? of_cycle[nest.innermost[node]] : nullptr;
        if (entry != nullptr && !instruction.is_padding) {
            entry->operations += fmt::format("{} ", instruction.operation);
        }
        const Loop* loop = entry != nullptr ? entry->loop : nullptr;
        if (found.innermost.empty() || found.innermost.rbegin()->second != loop) {
            found.innermost.emplace(instruction.address, loop);
        }
    }
    nest_written_loops(nest, of_cycle);
    name_loops(binary_, written);
    mark_loops(written, is_named);
}

const Loop* LoopTable::innermost_at(std::uint64_t address) {
    const std::optional<CodeRange> range = bounds_.range_at(address);
    if (!range || !range->holds(address) || range->size > largest_searched_function) {
        return nullptr;
    }
    if (!functions_.contains(range->address)) {
        const Symbol* symbol = binary_.symbol_at(address);
        std::vector<CodeRange> parts{*range};
        for (const Symbol& part :
             symbol != nullptr ? binary_.symbols().parts_of(symbol->name) : std::vector<Symbol>{}) {
            if (part.address != range->address && part.size <= largest_searched_function) {
                parts.push_back({part.address, part.size});
            }
        }
        const auto found = std::make_shared<FunctionLoops>();
        search(parts, symbol != nullptr, *found);
        for (const CodeRange& part : parts) {
            functions_.emplace(part.address, found);
        }
    }
    const auto& innermost = functions_[range->address]->innermost;
    const auto next = innermost.upper_bound(address);
    return next == innermost.begin() ? nullptr : std::prev(next)->second;
}

} // namespace pmubench
