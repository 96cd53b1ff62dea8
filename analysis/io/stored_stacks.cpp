#include "analysis/io/stored_stacks.h"

#include "analysis/io/import/checks.h"
#include "analysis/model/call_stacks_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace pmubench {
namespace {

void write_stack_frames(JsonWriter& json, const std::vector<Frame>& frames) {
    std::map<std::string_view, std::size_t> modules;
    json.key("modules").begin_array();
    for (const Frame& frame : frames) {
        if (modules.try_emplace(frame.module, modules.size()).second) {
            json.value(frame.module);
        }
    }
    json.end().key("frames").begin_array();
    for (const Frame& frame : frames) {
        json.begin_array().value(frame.function).value(modules.at(frame.module));
        if (frame.inlined) {
            json.value(true);
        }
        json.end();
    }
    json.end();
}

// Most stacks of a run have one of a few costs, that of one or two samples, so each cost is written once.
void write_stack_run(JsonWriter& json, std::vector<StackCost> costs) {
    std::ranges::stable_sort(costs, {}, &StackCost::value);
    json.begin_array();
    for (auto cost = costs.begin(); cost != costs.end();) {
        const double value = cost->value;
        json.begin_array().value(value);
        for (std::uint32_t last = 0; cost != costs.end() && cost->value == value; ++cost) {
            json.value(cost->node - std::exchange(last, cost->node));
        }
        json.end();
    }
    json.end();
}

std::uint32_t stored_stack_index(const JsonValue& value) {
    const std::uint64_t index = value.whole_number();
    if (index >= CallNode::none) {
        throw value.error("no stacks have so many frames or calls");
    }
    return static_cast<std::uint32_t>(index);
}

double stored_stack_cost(const JsonValue& value) {
    const double cost = value.number();
    if (cost < 0 || cost > largest_stack_cost) {
        throw value.error("the cost of a stack cannot be negative, or so large");
    }
    return cost;
}

std::vector<StackCost> stored_stack_run(const JsonValue& groups) {
    std::vector<StackCost> costs;
    groups.for_each_element([&](const JsonValue& group) {
        std::optional<double> value;
        std::uint64_t node = 0;
        group.for_each_element([&](const JsonValue& entry) {
            if (value) {
                node = std::min<std::uint64_t>(node + stored_stack_index(entry), CallNode::none);
                costs.push_back({static_cast<std::uint32_t>(node), *value});
            } else {
                value = stored_stack_cost(entry);
            }
        });
    });
    return costs;
}

StackColumn stored_stack_column(const JsonValue& object) {
    StackColumn column;
    object.for_each_field([&](std::string_view key, const JsonValue& value) {
        if (key == "metric") {
            column.metric = value.text();
        } else if (key == "sample_weight") {
            column.sample_weight = stored_stack_cost(value);
        } else if (key == "runs") {
            value.for_each_element([&](const JsonValue& run) { column.runs.push_back(stored_stack_run(run)); });
        }
    });
    if (column.metric.empty() || column.runs.empty()) {
        throw object.error("a column of stacks needs a metric and at least one run");
    }
    return column;
}

// As the file has them. They refer to each other, and may come in any order.
struct StoredStacks {
    struct StoredFrame {
        std::string function;
        std::uint32_t module = CallNode::none;
        bool inlined = false;
    };
    std::vector<std::string> modules;
    std::vector<StoredFrame> frames;
    std::vector<std::uint32_t> calls; // a depth and a frame for each
    std::vector<StackColumn> columns;

    void read_frame(const JsonValue& parts) {
        StoredFrame& frame = frames.emplace_back();
        std::size_t place = 0;
        parts.for_each_element([&](const JsonValue& part) {
            switch (place++) {
            case 0: frame.function = part.text(); break;
            case 1: frame.module = stored_stack_index(part); break;
            case 2: frame.inlined = part.boolean(); break;
            default: break;
            }
        });
    }

    void read_field(std::string_view key, const JsonValue& list) {
        if (key == "modules") {
            list.for_each_element([&](const JsonValue& name) { modules.emplace_back(name.text()); });
        } else if (key == "frames") {
            list.for_each_element([&](const JsonValue& frame) { read_frame(frame); });
        } else if (key == "calls") {
            list.for_each_element([&](const JsonValue& number) { calls.push_back(stored_stack_index(number)); });
        } else if (key == "columns") {
            list.for_each_element([&](const JsonValue& column) { columns.push_back(stored_stack_column(column)); });
        }
    }

    // The builder's node for each call.
    std::vector<std::uint32_t> add_calls(CallStacksBuilder& builder, const JsonValue& object) const {
        std::vector<std::uint32_t> numbers, nodes, path;
        for (const StoredFrame& frame : frames) {
            if (frame.module >= modules.size()) {
                throw object.error("a frame of the stacks needs a function, and the number of one of 'modules'");
            }
            numbers.push_back(builder.frame({modules[frame.module], frame.function, frame.inlined}));
        }
        for (std::size_t at = 0; at < calls.size(); at += 2) {
            if (at + 1 == calls.size() || calls[at] > path.size() || calls[at + 1] >= numbers.size()) {
                throw object.error(fmt::format("call {} of the stacks has no caller, or no frame", at / 2));
            }
            path.resize(calls[at]);
            path.push_back(builder.call(path.empty() ? CallNode::none : path.back(), numbers[calls[at + 1]]));
            nodes.push_back(path.back());
        }
        return nodes;
    }
};

} // namespace

void write_stored_stacks(JsonWriter& json, const CallStacks& stacks) {
    json.begin_object();
    write_stack_frames(json, stacks.frames);
    std::vector<std::uint32_t> depths;
    json.key("calls").begin_array();
    for (const CallNode& node : stacks.nodes) {
        depths.push_back(node.parent == CallNode::none ? 0 : depths[node.parent] + 1);
        json.value(depths.back()).value(node.frame);
    }
    json.end().key("columns").begin_array();
    for (const StackColumn& column : stacks.columns) {
        json.begin_object().field("metric", column.metric).field("sample_weight", column.sample_weight);
        json.key("runs").begin_array();
        for (const std::vector<StackCost>& run : column.runs) {
            write_stack_run(json, run);
        }
        json.end().end();
    }
    json.end().end();
}

CallStacks read_stored_stacks(const JsonValue& object) {
    StoredStacks stored;
    object.for_each_field([&](std::string_view key, const JsonValue& value) { stored.read_field(key, value); });
    if (stored.columns.size() > most_metrics_of_stacks) {
        throw object.error(fmt::format("the stacks have more metrics than the limit of {}", most_metrics_of_stacks));
    }
    CallStacksBuilder builder;
    const std::vector<std::uint32_t> nodes = stored.add_calls(builder, object);
    std::set<std::string_view> metrics;
    for (const StackColumn& column : stored.columns) {
        if (!metrics.insert(column.metric).second) {
            throw object.error(fmt::format("the stacks have two columns of '{:.60}'", column.metric));
        }
        const std::size_t number = builder.column(column.metric, column.runs.size(), column.sample_weight);
        for (std::size_t run = 0; run < column.runs.size(); ++run) {
            for (const StackCost& cost : column.runs[run]) {
                if (cost.node >= nodes.size()) {
                    throw object.error(fmt::format("run {} of the stacks has a cost for no call", run + 1));
                }
                builder.add(number, run, nodes[cost.node], cost.value);
            }
        }
    }
    return std::move(builder).finish();
}

} // namespace pmubench
