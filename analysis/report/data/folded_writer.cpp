#include "analysis/base/text.h"
#include "analysis/model/inclusive.h"
#include "analysis/report/data/data.h"
#include "analysis/verdict/compared_stacks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ostream>
#include <set>

namespace pmubench {
namespace {

std::string folded_name(std::string_view name) {
    std::string text = printable(name);
    std::ranges::replace(text, ';', ':');
    return text;
}

// `counts_of` gives what follows a node's frames, or nothing for a node at which no stack ends.
void write_folded_lines(std::ostream& out, const std::string& prefix, std::span<const CallNode> nodes,
                        const std::vector<std::string>& names,
                        const std::function<std::string(std::size_t)>& counts_of) {
    std::string line = prefix;
    std::vector<std::size_t> lengths;
    for (const CallNode& node : nodes) {
        line.resize(node.parent == CallNode::none ? prefix.size() : lengths[node.parent]);
        line.append(line.empty() || names[node.frame].empty() ? "" : ";").append(names[node.frame]);
        if (const std::string counts = counts_of(lengths.size()); !counts.empty() && !line.empty()) {
            out << line << ' ' << counts << '\n';
        }
        lengths.push_back(line.size());
    }
}

// Tools that read folded stacks want whole numbers.
double folded_scale(std::string_view unit) {
    return unit == units::seconds ? 1e6 : 1;
}

constexpr const char* no_stacks_to_fold = "there are no call stacks to fold; record them with --profile stack";

void write_folded_of(std::ostream& out, const Summary& summary) {
    std::set<std::string_view> shown;
    for (const SummaryRow& row : summary.rows) {
        shown.insert(row.column->metric);
    }
    std::vector<std::pair<const Series*, const StackColumn*>> profiles;
    for (const Series& series : summary.result->series) {
        const auto found = std::ranges::find_if(series.profile.stacks.columns, [&](const StackColumn& column) {
            return profiles.empty() ? shown.contains(column.metric) : column.metric == profiles.front().second->metric;
        });
        if (found != series.profile.stacks.columns.end()) {
            profiles.emplace_back(&series, &*found);
        }
    }
    if (profiles.empty()) {
        throw Error(no_stacks_to_fold);
    }
    for (const auto& profile : profiles) {
        const CallStacks& stacks = profile.first->profile.stacks;
        const StackColumn& column = *profile.second;
        const double scale = column.sample_weight > 0 ? static_cast<double>(column.runs.size()) / column.sample_weight
                                                      : folded_scale(summary.result->info(column.metric).unit);
        std::vector<std::string> names;
        for (const Frame& frame : stacks.frames) {
            names.push_back(folded_name(frame.function));
        }
        const std::vector<double> own = own_costs(stacks, column);
        write_folded_lines(out, profiles.size() > 1 ? folded_name(profile.first->key.title()) : "", stacks.nodes, names,
                           [&](std::size_t node) {
                               return own[node] > 0 ? fmt::format("{:.0f}", std::max(own[node] * scale, 1.0)) : "";
                           });
    }
}

void write_folded_of(std::ostream& out, const Comparison& comparison) {
    if (comparison.stacks.empty()) {
        throw Error(no_stacks_to_fold);
    }
    std::vector<std::shared_ptr<const ComparedStacks>> profiles = comparison.stacks;
    std::erase_if(profiles, [&](const auto& each) { return each->metric != comparison.stacks.front()->metric; });
    for (const auto& stacks : profiles) {
        std::vector<std::string> names(stacks->names.size());
        std::transform(stacks->names.begin() + 1, stacks->names.end(), names.begin() + 1, folded_name);
        std::vector<ComparedStacks::Costs> own = stacks->costs;
        for (std::size_t node = 1; node < own.size(); ++node) {
            own[stacks->nodes[node].parent].baseline -= stacks->costs[node].baseline;
            own[stacks->nodes[node].parent].candidate -= stacks->costs[node].candidate;
        }
        const auto whole = [&](double cost) { return std::abs(std::round(cost * folded_scale(stacks->unit))); };
        write_folded_lines(out, profiles.size() > 1 ? folded_name(stacks->key.title()) : "", stacks->nodes, names,
                           [&](std::size_t node) {
                               const double before = whole(own[node].baseline);
                               const double after = whole(own[node].candidate);
                               return before + after > 0 ? fmt::format("{:.0f} {:.0f}", before, after) : "";
                           });
    }
}

} // namespace

void write_folded(std::ostream& out, const Report& report) {
    if (const auto* summary = std::get_if<const Summary*>(&report)) {
        write_folded_of(out, **summary);
    } else if (const auto* comparison = std::get_if<const Comparison*>(&report)) {
        write_folded_of(out, **comparison);
    } else {
        throw Error("this report has no call stacks, so it cannot be folded stacks; use json or csv");
    }
}

} // namespace pmubench
