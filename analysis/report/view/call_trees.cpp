#include "analysis/report/view/call_trees.h"

#include "analysis/model/call_stacks_builder.h"
#include "analysis/model/inclusive.h"
#include "analysis/report/view/parts.h"
#include "analysis/report/view/path_outline.h"
#include "analysis/verdict/aligned_stacks.h"
#include "analysis/verdict/compared_stacks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace pmubench {
namespace {

constexpr std::size_t open_call_trees = 4; // further ones are details

// A row for each line of the outline. `cells_of` gives a path's figures.
Table outline_table(std::vector<Heading> headings, const std::vector<OutlinedPath>& paths,
                    const std::function<std::vector<Cell>(std::size_t)>& cells_of) {
    std::vector<Row> rows;
    for (OutlineLine& line : outline_of(paths)) {
        Row& row = rows.emplace_back(Row{line.path ? cells_of(*line.path) : std::vector<Cell>(headings.size())});
        row.cells.insert(row.cells.begin(), Cell(std::move(line.text), line.path ? Tone::plain : Tone::faint));
    }
    headings.insert(headings.begin(), {"call path"});
    Table table = Table::of(std::move(headings), std::move(rows));
    table.ordered = true;
    return table;
}

void add_tree_sections(Document& document, std::vector<Section> sections) {
    for (std::size_t index = 0; index < sections.size(); ++index) {
        std::get<FlameChart>(sections[index].charts.front().plot).graphs_of_page = sections.size();
        sections[index].detail = sections[index].detail || index >= open_call_trees;
        document.sections.push_back(std::move(sections[index]));
    }
}

// The same calls under a root, and by name alone: a function that is inlined at some of its calls is still one box.
FlameChart flame_of(const CallStacks& stacks, const StackColumn& column, std::string unit) {
    FlameChart flame{.unit = std::move(unit), .names = {"all"}, .boxes = {{}}};
    CallStacksBuilder builder;
    const std::size_t mean = builder.column(column.metric, 1);
    const std::vector<double> own = own_costs(stacks, column);
    std::vector<std::uint32_t> frames, nodes;
    for (const Frame& frame : stacks.frames) {
        frames.push_back(builder.frame({"", frame.function}));
    }
    for (const CallNode& node : stacks.nodes) {
        nodes.push_back(
            builder.call(node.parent == CallNode::none ? node.parent : nodes[node.parent], frames[node.frame]));
        builder.add(mean, 0, nodes.back(), own[nodes.size() - 1]);
    }
    CallStacks named = std::move(builder).finish();
    const std::vector<double> costs = with_callees(named.nodes, own_costs(named, named.columns.front()));
    for (Frame& frame : named.frames) {
        flame.names.push_back(std::move(frame.function));
    }
    for (std::size_t node = 0; node < costs.size(); ++node) {
        const auto [parent, frame] = named.nodes[node];
        flame.boxes.push_back({parent == CallNode::none ? 0 : parent + 1, frame + 1, costs[node]});
        flame.boxes.front().value += parent == CallNode::none ? costs[node] : 0;
    }
    return flame;
}

// The costliest paths at which the cost stops or branches. Recursion is folded, as in a comparison.
Table costly_paths_table(const StackSide& side, std::string_view unit) {
    constexpr double least_share = 0.03, nearly_all = 0.9;
    constexpr std::size_t most_paths = 12;
    const AlignedStacks tree = align_stacks({side, side});
    const std::vector<double>& costs = tree.inclusive[0];
    std::vector<double> largest_callee(costs.size());
    for (std::size_t node = 1; node < costs.size(); ++node) {
        largest_callee[tree.nodes[node].parent] = std::max(largest_callee[tree.nodes[node].parent], costs[node]);
    }
    std::vector<std::size_t> chosen;
    for (std::size_t node = 1; node < costs.size(); ++node) {
        if (costs[node] >= least_share * costs[0] && largest_callee[node] < nearly_all * costs[node]) {
            chosen.push_back(node);
        }
    }
    std::ranges::stable_sort(chosen, std::greater<>(), [&](std::size_t node) { return costs[node]; });
    chosen.resize(std::min(chosen.size(), most_paths));
    std::vector<OutlinedPath> paths;
    for (std::size_t node : chosen) {
        std::vector<std::string>& frames = paths.emplace_back().frames;
        for (; node != 0; node = tree.nodes[node].parent) {
            frames.push_back(tree.names[tree.nodes[node].frame]);
        }
        std::ranges::reverse(frames);
    }
    return outline_table(
        {{"share", Heading::Kind::figure}, {"inclusive", Heading::Kind::figure}}, paths,
        [&](std::size_t path) -> std::vector<Cell> {
            const double share = costs[chosen[path]] / costs[0];
            return {{format_percent(share), Tone::strong, share}, quantity_cell(costs[chosen[path]], unit)};
        });
}

FlameChart flame_of(const ComparedStacks& stacks) {
    FlameChart flame{.unit = stacks.unit, .differential = true, .names = stacks.names};
    for (std::size_t node = 0; node < stacks.nodes.size(); ++node) {
        const ComparedStacks::Costs& costs = stacks.costs[node];
        flame.boxes.push_back({node == 0 ? 0 : stacks.nodes[node].parent, stacks.nodes[node].frame, costs.candidate,
                               costs.baseline,
                               costs.verdict == Verdict::changed ? Tone::warning : tone_of(costs.verdict)});
    }
    return flame;
}

Cell path_interval_cell(const ComparedPath& path) {
    const std::string low = format_difference(path.difference_low, path.unit);
    const std::string high = format_difference(path.difference_high, path.unit);
    return low == high ? Cell() : Cell(fmt::format("[{}, {}]", low, high), Tone::faint);
}

Table changed_paths_table(const std::vector<const ComparedPath*>& changed, bool overhead) {
    using Kind = Heading::Kind;
    if (changed.empty()) {
        Table none = Table::of({{"call path"}}, {{{Cell("none stands out from the noise")}}});
        none.ordered = true;
        return none;
    }
    std::vector<OutlinedPath> paths;
    for (const ComparedPath* path : changed) {
        paths.push_back({path->frames, path->focus});
        if (path->own) {
            paths.back().frames.emplace_back("(itself)");
        }
    }
    return outline_table({{"baseline", Kind::figure},
                          {"candidate", Kind::figure, true},
                          {"difference", Kind::figure},
                          {"interval", Kind::range},
                          {"of all", Kind::figure},
                          {"verdict", Kind::word}},
                         paths, [&](std::size_t index) -> std::vector<Cell> {
                             const ComparedPath& path = *changed[index];
                             return {quantity_cell(path.baseline, path.unit),
                                     quantity_cell(path.candidate, path.unit),
                                     {format_difference(path.difference, path.unit), Tone::plain, path.difference},
                                     path_interval_cell(path),
                                     path.share != 0
                                         ? Cell((path.share > 0 ? "+" : "-") + format_percent(std::abs(path.share)),
                                                Tone::strong, path.share)
                                         : Cell(),
                                     overhead && path.verdict != Verdict::inconclusive
                                         ? Cell()
                                         : Cell(std::string(name_of(path.verdict)), tone_of(path.verdict))};
                         });
}

std::string changed_paths_caption(const ComparedStacks& stacks, std::size_t named, std::size_t shown) {
    constexpr double drift_worth_telling = 0.03;
    std::string caption;
    if (shown < named) {
        caption += fmt::format("--details adds {}.", count_of(named - shown, "smaller path"));
    }
    if (std::abs(stacks.drift - 1) >= drift_worth_telling) {
        caption +=
            fmt::format("{}{} paths share a change of {}, which is set aside: it may be the machine's speed.",
                        caption.empty() ? "" : " ", named == 0 ? "The" : "The other", format_change(stacks.drift));
    }
    return caption;
}

} // namespace

void add_call_tree_sections(Document& document, const Summary& summary) {
    std::set<std::string_view> shown;
    for (const SummaryRow& row : summary.rows) {
        shown.insert(row.column->metric);
    }
    std::vector<Section> sections;
    for (const Series& series : summary.result->series) {
        constexpr std::size_t open_metrics = 2;
        std::size_t drawn = 0;
        const CallStacks& stacks = series.profile.stacks;
        for (const StackColumn& column : stacks.columns) {
            if (sections.size() == most_charts || !shown.contains(column.metric)) {
                continue;
            }
            FlameChart flame = flame_of(stacks, column, summary.result->info(column.metric).unit);
            if (flame.boxes.size() == 1) {
                continue;
            }
            const double cut = stacks.share_cut_short(column);
            Section& section = sections.emplace_back();
            section.title = "Call paths by " + column.metric +
                            (summary.result->series.size() > 1 ? " of " + series.key.title() : "");
            section.detail = ++drawn > open_metrics;
            section.table = costly_paths_table({&series.profile, &column}, flame.unit);
            section.caption = cut > 0 ? format_percent(cut) + " is in stacks that were cut short." : "";
            section.charts.push_back({"Flame graph", std::move(flame)});
        }
    }
    add_tree_sections(document, std::move(sections));
}

void add_call_tree_sections(Document& document, const Comparison& comparison, bool details) {
    constexpr std::size_t brief_paths = 8;
    std::map<std::pair<SeriesKey, std::string>, std::vector<const ComparedPath*>> paths_of;
    for (const ComparedPath& path : comparison.paths) {
        paths_of[{path.key, path.metric}].push_back(&path);
    }
    const auto paths_in = [&](const ComparedStacks& stacks) -> auto& { return paths_of[{stacks.key, stacks.metric}]; };
    std::vector<std::shared_ptr<const ComparedStacks>> trees = comparison.stacks;
    const bool one_program = std::ranges::all_of(trees, [&](const auto& each) { return each->key == trees[0]->key; });
    std::ranges::stable_sort(trees, std::greater<>(), [&](const auto& each) {
        return one_program || paths_in(*each).empty() ? 0 : std::abs(paths_in(*each).front()->share);
    });
    std::set<std::pair<SeriesKey, std::vector<std::vector<std::string>>>> told;
    trees.resize(std::min(trees.size(), most_charts));
    std::vector<Section> sections;
    for (const auto& stacks : trees) {
        std::vector<const ComparedPath*> paths = paths_in(*stacks);
        const std::size_t named = paths.size();
        if (stacks->costs.front().baseline + stacks->costs.front().candidate == 0) {
            continue;
        }
        paths.resize(details ? named : std::min(named, brief_paths));
        Section& section = sections.emplace_back();
        section.title = (comparison.overhead ? "Call paths with overhead in " : "Call paths that changed in ") +
                        stacks->metric + (one_program ? "" : " of " + stacks->key.title());
        std::vector<std::vector<std::string>> frames(paths.size());
        std::ranges::transform(paths, frames.begin(), &ComparedPath::frames);
        const bool repeats_another_metric = !told.emplace(stacks->key, std::move(frames)).second;
        section.detail = repeats_another_metric || (named == 0 && (!one_program || sections.size() > 1));
        section.table = changed_paths_table(paths, comparison.overhead);
        section.caption = changed_paths_caption(*stacks, named, paths.size());
        section.charts.push_back({"Differential flame graph", flame_of(*stacks)});
    }
    add_tree_sections(document, std::move(sections));
}

} // namespace pmubench
