#include "analysis/io/history/stored_profiles.h"

#include "analysis/base/text.h"
#include "analysis/io/history/labels_json.h"
#include "analysis/stats/statistics.h"

#include <algorithm>

namespace pmubench {
namespace {

// Of one series, shared among its metrics. It keeps a night of 200 benchmarks under 1 MB.
constexpr std::size_t most_stored_costs = 100;

struct SiteCost {
    Site site;
    double mean = 0;
    std::optional<double> stddev;
};

struct MetricCosts {
    std::vector<SiteCost> costs;
    double sample_weight = 0, cutoff = 0;
    std::optional<std::size_t> runs;

    // The smaller ones are summed, so that the total stays.
    void keep_largest(std::size_t count) {
        std::ranges::stable_sort(costs, std::greater(),
                                 [](const SiteCost& cost) { return std::pair(cost.site != Site::other(), cost.mean); });
        if (costs.size() <= count + 1) {
            return;
        }
        SiteCost rest{Site::other()};
        for (std::size_t i = count; i < costs.size(); ++i) {
            rest.mean += costs[i].mean;
            cutoff = costs[i].site == Site::other() ? cutoff : std::max(cutoff, costs[i].mean);
        }
        costs.resize(count);
        costs.push_back(rest);
    }
};

std::map<std::string, MetricCosts> costs_by_metric(const Result& result, const Profile& profile) {
    std::map<std::string, MetricCosts> metrics;
    for (const ProfiledFunction& function : profile.functions) {
        for (const Column& column : function.runs.columns) {
            const Statistics statistics = condense(column);
            if (statistics.mean.value_or(0) > 0 && result.info(column.metric).formula.empty()) {
                MetricCosts& own = metrics[column.metric];
                own.costs.push_back({function.site, *statistics.mean, statistics.stddev});
                own.sample_weight = column.sample_weight;
                own.runs = statistics.n;
            }
        }
    }
    for (auto& [metric, own] : metrics) {
        own.cutoff = profile.cutoffs.contains(metric) ? profile.cutoffs.at(metric) : 0;
        own.keep_largest(std::max<std::size_t>(most_stored_costs / metrics.size(), 1));
    }
    return metrics;
}

} // namespace

void save_profiles(const SqlConnection& connection, std::int64_t id, const Result& result) {
    SqlStatement insert_profile(connection,
                                "INSERT INTO stored_profile SELECT NULL, id, ?, ?, ?, ?, ? FROM stored_pair "
                                "WHERE result = ? AND benchmark = ? AND labels = ?");
    SqlStatement find_site(connection, "SELECT id FROM stored_site WHERE function = ? AND module = ? AND line = ?");
    SqlStatement insert_site(connection, "INSERT INTO stored_site VALUES (NULL, ?, ?, ?)");
    SqlStatement insert_cost(connection, "REPLACE INTO stored_cost VALUES (?, ?, ?, ?)");
    for (const Series& series : result.series) {
        for (const auto& [metric, own] : costs_by_metric(result, series.profile)) {
            insert_profile.with(metric, series.profile.executable, own.runs, own.sample_weight, own.cutoff, id,
                                valid_utf8(series.key.benchmark), labels_to_json(series.key.labels));
            const std::int64_t profile = insert_profile.insert();
            for (const SiteCost& cost : own.costs) {
                const Site site{valid_utf8(cost.site.module), valid_utf8(cost.site.function),
                                valid_utf8(cost.site.line)};
                const auto known = find_site.with(site.function, site.module, site.line).first_integer();
                const std::int64_t place =
                    known ? *known : insert_site.with(site.function, site.module, site.line).insert();
                insert_cost.with(profile, place, cost.mean, cost.stddev).run();
            }
        }
    }
}

void load_profiles(const SqlConnection& connection, std::int64_t id, Result& result) {
    SqlStatement rows(connection, "SELECT s.module, s.function, s.line, f.metric, f.executable, f.n, f.sample_weight, "
                                  "f.cutoff, c.value, c.stddev FROM stored_pair p JOIN stored_profile f "
                                  "ON f.pair = p.id JOIN stored_cost c ON c.profile = f.id JOIN stored_site s "
                                  "ON s.id = c.site WHERE p.result = ? AND p.measured_as = ? AND p.labels = ? "
                                  "ORDER BY f.id, c.value DESC");
    for (Series& series : result.series) {
        Profile& profile = series.profile;
        std::map<Site, std::size_t> places;
        for (rows.with(id, series.key.benchmark, labels_to_json(series.key.labels)); rows.next();) {
            const auto [place, is_new] = places.try_emplace({rows.text(0), rows.text(1), rows.text(2)}, places.size());
            if (is_new) {
                profile.functions.push_back({.site = place->first});
            }
            Column& column = profile.functions[place->second].runs.column(rows.text(3));
            column.reported = {.mean = rows.real(8), .n = rows.optional_integer(5), .stddev = rows.optional_real(9)};
            column.sample_weight = rows.real(6);
            profile.executable = rows.text(4);
            if (rows.real(7) > 0) {
                profile.cutoffs[column.metric] = rows.real(7);
            }
        }
    }
}

} // namespace pmubench
