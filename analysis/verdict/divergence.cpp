#include "analysis/verdict/divergence.h"

#include "analysis/model/inclusive.h"

#include <algorithm>
#include <cmath>

// The search goes from the leaves up. A change that stands out is a lead. A caller takes over the leads below it if
// all of it changed alike, and is a lead itself if they leave most of its change unexplained.
namespace pmubench {
namespace {

// For a path that is looked at because one above or below it stands out, and so is not one of many.
constexpr double alpha_of_one_path = 0.005;
constexpr double most_of_a_change = 0.75;

} // namespace

DivergenceSearch::DivergenceSearch(const AlignedStacks& aligned, const PathTree& tree,
                                   const std::vector<PathChange>& changes, const DivergenceRule& rule)
    : aligned_(aligned), tree_(tree), changes_(changes), rule_(rule), callees_(tree.paths.size()) {
    for (std::uint32_t path = 1; path < tree.paths.size(); ++path) {
        callees_[tree.calls[path].parent].push_back(path);
    }
    std::vector<double> both = aligned.inclusive[0];
    std::ranges::transform(both, aligned.inclusive[1], both.begin(), std::plus<>());
    under_name_ = costs_under_frames(aligned.nodes, both, aligned.names.size());
}

bool DivergenceSearch::is_change(std::size_t path, double alpha) const {
    const auto [before, after] = tree_.paths[path].mean;
    const double size = std::abs(change(path));
    return change(path) * (after - before) > 0 && size >= rule_.least_difference &&
           size > rule_.threshold * std::min(before, after) && size > changes_[path].least_real_change(alpha);
}

double DivergenceSearch::change_of(const Leads& leads) const {
    double sum = 0;
    for (const Lead& lead : leads) {
        sum += change(lead.top);
    }
    return sum;
}

std::uint32_t DivergenceSearch::carrier_of(std::uint32_t path) const {
    const double whole = change(path);
    while (!callees_[path].empty()) {
        const std::uint32_t largest =
            std::ranges::max(callees_[path], {}, [&](std::uint32_t callee) { return change(callee) / whole; });
        if (change(largest) / whole < most_of_a_change || !is_change(largest, alpha_of_one_path)) {
            break;
        }
        path = largest;
    }
    return path;
}

// Whether the leads, and what is beside them, each have the share of the change that they had of the cost.
bool DivergenceSearch::changed_alike(std::uint32_t path, const Leads& leads) const {
    constexpr double tolerated_misfit = 0.35;
    const double cost = tree_.paths[path].mean[0];
    if (cost == 0 || tree_.paths[path].mean[1] == 0) {
        return true;
    }
    if (!rule_.joins) {
        return false;
    }
    double misfit = 0;
    double of_the_rest = 0;
    for (const Lead& lead : leads) {
        const double excess = change(lead.top) - change(path) * tree_.paths[lead.top].mean[0] / cost;
        const double noise = leads.size() > 1 ? std::sqrt(changes_[lead.top].uncertainty.variance) : 0;
        misfit += std::max(std::abs(excess) - noise, 0.0);
        of_the_rest -= excess;
    }
    return misfit + std::abs(of_the_rest) <= tolerated_misfit * std::abs(change(path));
}

// A helper that is inlined at only some of its calls trades cost with its caller's own code.
bool DivergenceSearch::only_moved(std::uint32_t path, const Leads& leads) const {
    const auto is_call = [&](const Lead& lead) { return tree_.calls[lead.top].parent == path; };
    const auto own = std::ranges::find_if(leads, [&](const Lead& lead) { return tree_.paths[lead.top].own; });
    return own != leads.end() && std::ranges::all_of(leads, is_call) && !is_change(path, alpha_of_one_path) &&
           std::abs(change_of(leads)) < (1 - most_of_a_change) * std::abs(change(own->top));
}

bool DivergenceSearch::is_shared(std::uint32_t path) const {
    constexpr double telling_part = 0.15;
    const PathTree::Path& own = tree_.paths[path];
    const double here = aligned_.inclusive[0][own.node] + aligned_.inclusive[1][own.node];
    return under_name_[aligned_.nodes[own.node].frame] - here > telling_part * here;
}

// Below the last function that is called only here, the path just goes through code that others use too.
Divergence DivergenceSearch::divergence_of(const Lead& lead) const {
    std::uint32_t end = lead.tip;
    while (end != lead.top && is_shared(end) && is_shared(tree_.calls[end].parent)) {
        end = tree_.calls[end].parent;
    }
    const bool blames_caller = end != 0 && !tree_.paths[end].own && is_shared(end);
    const double alpha = stands_out(end) ? rule_.alpha : alpha_of_one_path;
    if (!is_change(end, alpha)) {
        return {lead.tip, tree_.paths[lead.tip].node,
                changes_[lead.tip].uncertainty.margin(stands_out(lead.tip) ? rule_.alpha : alpha_of_one_path)};
    }
    return {end, tree_.paths[blames_caller ? tree_.calls[end].parent : end].node,
            changes_[end].uncertainty.margin(alpha)};
}

std::vector<Divergence> DivergenceSearch::find() const {
    std::vector<Leads> below(tree_.paths.size());
    Leads settled;
    for (auto path = static_cast<std::uint32_t>(tree_.paths.size()); path-- > 0;) {
        Leads& leads = below[path];
        const double unexplained = change(path) - change_of(leads);
        if (path > 0 && !leads.empty() && is_change(path, alpha_of_one_path) && changed_alike(path, leads)) {
            const std::uint32_t tip = leads.front().tip;
            const bool carries = leads.size() == 1 && change(tip) / change(path) >= most_of_a_change;
            leads = {{path, carries ? tip : carrier_of(path)}};
        } else if (stands_out(path) && unexplained / change(path) > 0.5 &&
                   std::abs(unexplained) > changes_[path].least_real_change(rule_.alpha)) {
            settled.insert(settled.end(), leads.begin(), leads.end());
            leads = {{path, leads.empty() ? carrier_of(path) : path}};
        } else if (only_moved(path, leads)) {
            leads.clear();
        }
        Leads& above = path == 0 ? settled : below[tree_.calls[path].parent];
        above.insert(above.end(), leads.begin(), leads.end());
        leads = {};
    }
    std::vector<Divergence> found;
    for (const Lead& lead : settled) {
        const Divergence divergence = divergence_of(lead);
        if (tree_.paths[divergence.path].node != 0) { // the whole program is no path
            found.push_back(divergence);
        }
    }
    return found;
}

} // namespace pmubench
