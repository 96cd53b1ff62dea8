#include "analysis/verdict/link_luck.h"

#include "analysis/base/text.h"
#include "analysis/stats/statistics.h"
#include "analysis/verdict/signed_rank.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace pmubench {
namespace {

bool is_within_link_luck(const ComparisonRow& row) {
    const double low = std::log(row.low.value_or(*row.ratio));
    const double high = std::log(row.high.value_or(*row.ratio));
    return side_of(low, most_link_luck) <= 0 && side_of(high, most_link_luck) >= 0;
}

bool shows_a_change(const ComparisonRow& row) {
    if (row.verdict != Verdict::inconclusive) {
        return row.verdict != Verdict::unchanged;
    }
    return may_yet_settle(row) && row.n >= paired_looks.front() &&
           is_beyond(std::log(*row.ratio), row.threshold.value_or(0));
}

std::map<std::uint64_t, Pairs> pairs_by_layout(const ComparisonRow& row, const Series& baseline,
                                               const Series& candidate, std::size_t rotation) {
    const Column& before = *row.baseline.column;
    const Column& after = *row.candidate.column;
    std::map<std::uint64_t, std::pair<Column, Column>> runs;
    const std::size_t count =
        std::min({before.size(), after.size(), baseline.layouts.size(), candidate.layouts.size()});
    for (std::size_t run = 0; run < count; ++run) {
        if (baseline.layouts[run] == candidate.layouts[run]) {
            auto& [first, second] = runs.try_emplace(baseline.layouts[run], "", "").first->second;
            first.add(before[run]);
            second.add(after[run]);
        }
    }
    std::map<std::uint64_t, Pairs> found;
    for (const auto& [layout, columns] : runs) {
        if (Pairs pairs = pair_runs(columns.first, columns.second, rotation); pairs.size() > 0) {
            found[layout] = std::move(pairs);
        }
    }
    return found;
}

std::optional<double> typical_ratio_of(const Pairs& pairs) {
    std::vector<double> changes = pairs.log_ratios();
    return changes.empty() ? std::nullopt : std::optional(std::exp(SignedRanks(std::move(changes)).centre()));
}

} // namespace

bool moves_with_link_order(std::string_view metric, const MetricInfo& info) {
    if (info.unit == units::state || metric == metrics::size || metric.starts_with("compile-")) {
        return false;
    }
    const std::string spelling = lower_case(std::string(metric) + ' ' + info.formula);
    const auto is_named = [&](std::string_view part) { return spelling.find(part) != std::string::npos; };
    return info.drifts ||
           std::ranges::any_of(std::array{"miss", "misp", "refill", "tlb", "cache-ref", "llc", "fault", "rss"},
                               is_named);
}

bool may_be_link_luck(const Comparison& comparison, const Result& result) {
    std::map<const SeriesKey*, std::pair<bool, bool>> candidates; // a change may be luck; one is beyond doubt
    for (const ComparisonRow& row : comparison.rows) {
        if (!row.gated || row.key->is_function()) {
            continue;
        }
        auto& [is_open, is_certain] = candidates[row.key.get()];
        if (row.ratio && moves_with_link_order(row.metric, result.info(row.metric)) && is_within_link_luck(row)) {
            is_open = is_open || shows_a_change(row);
        } else {
            is_certain = is_certain || row.verdict == Verdict::regressed;
        }
    }
    return std::ranges::any_of(candidates, [](const auto& each) { return each.second.first && !each.second.second; });
}

bool judge_over_layouts(ComparisonRow& row, const Series& baseline, const Series& candidate, std::size_t rotation,
                        const Limits& limits, const Look& look) {
    std::map<std::uint64_t, Pairs> layouts = pairs_by_layout(row, baseline, candidate, rotation);
    // The programs as built are here because they differ, so they are no fair draw.
    const auto as_built = layouts.extract(0);
    if (layouts.size() < 2) {
        return false;
    }
    Pairs typical, means, all;
    for (const auto& [layout, pairs] : layouts) {
        means.baseline.push_back(moments_of(pairs.baseline).mean);
        means.candidate.push_back(moments_of(pairs.candidate).mean);
        const std::optional<double> ratio = typical_ratio_of(pairs);
        typical.baseline.push_back(median_of(pairs.baseline));
        typical.candidate.push_back(ratio ? typical.baseline.back() * *ratio : median_of(pairs.candidate));
        all.baseline.insert(all.baseline.end(), pairs.baseline.begin(), pairs.baseline.end());
        all.candidate.insert(all.candidate.end(), pairs.candidate.begin(), pairs.candidate.end());
    }
    row.basis = Basis::paired;
    row.threshold = limits.threshold;
    row.layouts = layouts.size();
    row.n = all.size() * rotation;
    row.ratio.reset();
    row.baseline.stddev = moments_of(all.baseline).stddev;
    row.candidate.stddev = moments_of(all.candidate).stddev;
    record_values(row, moments_of(means.baseline).mean, moments_of(means.candidate).mean);
    judge_paired(row, typical, means, limits, look);

    const std::optional<double> first = as_built ? typical_ratio_of(as_built.mapped()) : std::nullopt;
    row.remark = fmt::format("over {} link orders{}{}{}", layouts.size(),
                             first ? fmt::format("; as built {:+.1f}%", 100 * (*first - 1)) : "",
                             row.remark.empty() ? "" : "; ", row.remark);
    return true;
}

} // namespace pmubench
