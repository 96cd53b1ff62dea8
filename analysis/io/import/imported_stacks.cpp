#include "analysis/io/import/imported_stacks.h"

#include "analysis/base/text.h"
#include "analysis/model/inclusive.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace pmubench {
namespace {

using CostsBySite = std::map<Site, double>;

void keep_largest_sites(std::set<Site>& kept, const CostsBySite& costs, double total) {
    constexpr std::size_t most_imported_sites = 200;
    constexpr double least_imported_share = 0.001;
    std::multimap<double, const Site*, std::greater<>> ranked;
    for (const auto& [site, cost] : costs) {
        if (cost > 0 && cost >= least_imported_share * total) {
            ranked.emplace(cost, &site);
        }
    }
    std::size_t count = 0;
    for (auto entry = ranked.begin(); entry != ranked.end() && count++ < most_imported_sites; ++entry) {
        kept.insert(*entry->second);
    }
}

void add_stack_reading(Series& series, const StackColumn& of, double value) {
    Column& column = series.columns.emplace_back(of.metric);
    column.sample_weight = of.sample_weight;
    column.add(Reading::of(value));
}

} // namespace

Series series_of_stacks(std::string benchmark, CallStacks stacks) {
    Series series{.key = {std::move(benchmark)}};
    std::vector<CostsBySite> own_by_metric;
    std::set<Site> kept;
    for (const StackColumn& column : stacks.columns) {
        CostsBySite& own = own_by_metric.emplace_back();
        const std::vector<double> costs = own_costs(stacks, column);
        for (std::size_t node = 0; node < costs.size(); ++node) {
            if (const Frame& frame = stacks.frames[stacks.nodes[node].frame]; costs[node] > 0) {
                own[{frame.module, frame.function, ""}] += costs[node];
            }
        }
        const double total = std::accumulate(costs.begin(), costs.end(), 0.0);
        add_stack_reading(series, column, total);
        keep_largest_sites(kept, own, total);
        keep_largest_sites(kept, inclusive_costs(stacks, column), total);
    }
    kept.erase(Site::other());
    kept.erase({Frame::cut_short().module, Frame::cut_short().function, ""});

    Profile& profile = series.profile;
    for (const Site& site : kept) {
        profile.functions.push_back({site});
    }
    ProfiledFunction other{Site::other()};
    for (std::size_t metric = 0; metric < own_by_metric.size(); ++metric) {
        const StackColumn& column = stacks.columns[metric];
        CostsBySite& own = own_by_metric[metric];
        for (ProfiledFunction& function : profile.functions) {
            const auto taken = own.extract(function.site);
            add_stack_reading(function.runs, column, taken ? taken.mapped() : 0);
        }
        double rest = 0;
        double& cutoff = profile.cutoffs[column.metric];
        for (const auto& entry : own) {
            rest += entry.second;
            cutoff = std::max(cutoff, entry.second);
        }
        cutoff = parse_number(fmt::format("{:.6g}", cutoff)).value_or(0); // as a result file keeps it
        add_stack_reading(other.runs, column, rest);
    }
    std::ranges::stable_sort(profile.functions, std::greater<>(),
                             [](const ProfiledFunction& function) { return function.runs.columns.front()[0].raw; });
    profile.functions.push_back(std::move(other));
    profile.stacks = std::move(stacks);
    return series;
}

} // namespace pmubench
