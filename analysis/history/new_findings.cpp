#include "analysis/history/new_findings.h"

#include "analysis/verdict/outcome.h"

#include <algorithm>
#include <cmath>

namespace pmubench {
namespace {

using PairedRows = std::vector<ComparisonRow>;

struct OpenRegression {
    NightFinding finding;
    PairedRows rows; // of its night
};

const ComparisonRow* paired_row_of(const PairedRows& rows, const std::string& metric) {
    const auto found = std::ranges::find(rows, metric, &ComparisonRow::metric);
    return found == rows.end() ? nullptr : &*found;
}

double size_of_change(std::optional<double> ratio) {
    return ratio && *ratio > 0 ? std::abs(std::log(*ratio)) : HUGE_VAL;
}

// A state before a figure, and of the figures the largest for its own uncertainty.
const ComparisonRow* clearest_row(std::vector<const ComparisonRow*> rows) {
    const auto clarity = [](const ComparisonRow* row) {
        const double width = row->low && row->high && *row->low > 0 ? std::log(*row->high / *row->low) : 0;
        return std::pair(row->basis == Basis::status, width > 0 ? size_of_change(row->ratio) / width : HUGE_VAL);
    };
    return rows.empty() ? nullptr : std::ranges::max(rows, {}, clarity);
}

// A regression near its threshold must not end and begin anew with the noise of each night: half of it must be gone.
bool is_mended(const NightFinding& finding, const PairedRows& rows) {
    const ComparisonRow* row = paired_row_of(rows, finding.metric);
    if (row == nullptr || !row->gated) {
        return std::ranges::all_of(rows, [](const ComparisonRow& any) { return outcome_of(any) == Outcome::passed; });
    }
    if (row->verdict != Verdict::unchanged || !row->ratio) {
        return outcome_of(*row) == Outcome::passed;
    }
    const double was = size_of_change(finding.ratio);
    const bool is_tolerated = was <= std::log1p(row->threshold.value_or(0));
    return is_tolerated || size_of_change(row->ratio) < was / 2 || (row->low <= 1.0 && row->high >= 1.0);
}

// Whether a regressed row lies clearly beyond where it stood when an open regression was found.
bool has_worsened(const ComparisonRow& row, const ComparisonRow* before) {
    if (before == nullptr || row.basis == Basis::status) {
        return before == nullptr || before->verdict != Verdict::regressed;
    }
    if (!row.ratio || !before->ratio) {
        return before->verdict != Verdict::regressed;
    }
    const double step = std::log(*row.ratio / *before->ratio) * (*row.ratio > 1 ? 1 : -1);
    const bool apart = row.low.value_or(*row.ratio) > before->high.value_or(*before->ratio) ||
                       row.high.value_or(*row.ratio) < before->low.value_or(*before->ratio);
    return apart && step > std::log1p(row.threshold.value_or(0));
}

std::vector<const ComparisonRow*> gated_rows_with(const PairedRows& rows, Verdict verdict) {
    std::vector<const ComparisonRow*> found;
    for (const ComparisonRow& row : rows) {
        if (row.gated && row.verdict == verdict) {
            found.push_back(&row);
        }
    }
    return found;
}

Standing standing_of(const PairedRows& rows, const std::vector<OpenRegression>& open) {
    if (!gated_rows_with(rows, Verdict::regressed).empty()) {
        return Standing::regressed;
    }
    const auto passes = [](const ComparisonRow& row) { return outcome_of(row) == Outcome::passed; };
    const auto is_over = [&](const OpenRegression& regression) { return is_mended(regression.finding, rows); };
    const bool is_clear = open.empty() ? std::ranges::all_of(rows, passes) : std::ranges::all_of(open, is_over);
    return is_clear ? Standing::clear : Standing::unknown;
}

std::optional<NightFinding> judge_paired_series(PairedSeries& series, const std::string& commit,
                                                const SeriesReference& reference,
                                                const std::vector<OpenRegression>& open) {
    series.standing = commit == series.reference ? Standing::clear : standing_of(series.rows, open);
    series.becomes_reference = series.becomes_reference && series.standing == Standing::clear;
    std::vector<const ComparisonRow*> changed =
        gated_rows_with(series.rows, series.becomes_reference ? Verdict::improved : Verdict::regressed);
    const bool is_further = !open.empty() && !series.becomes_reference;
    std::erase_if(changed, [&](const ComparisonRow* row) {
        return is_further && std::ranges::any_of(open, [&](const OpenRegression& regression) {
                   const ComparisonRow* before = paired_row_of(regression.rows, row->metric);
                   return (before != nullptr || &regression == &open.back()) && !has_worsened(*row, before);
               });
    });
    const ComparisonRow* row = clearest_row(changed);
    if (row == nullptr) {
        return std::nullopt;
    }
    NightFinding finding{.key = series.key,
                         .metric = row->metric,
                         .verdict = row->verdict,
                         .good = is_further ? reference.last_regressed : reference.last_clear,
                         .bad = commit,
                         .ratio = row->ratio,
                         .low = row->low,
                         .high = row->high};
    if (finding.good.empty() || finding.good == commit) {
        finding.good = series.reference;
    }
    return finding;
}

std::map<SeriesKey, std::vector<OpenRegression>> open_regressions(const Timeline& timeline) {
    std::map<SeriesKey, std::vector<OpenRegression>> open;
    std::map<std::size_t, std::map<SeriesKey, PairedRows>> nights;
    for (const NightFinding& finding : findings_of(timeline)) {
        if (finding.status != NightFinding::Status::open) {
            continue;
        }
        const auto [night, is_new] = nights.try_emplace(finding.night);
        for (PairedSeries& series : is_new ? timeline.pairs(finding.night) : std::vector<PairedSeries>{}) {
            night->second[series.key] = std::move(series.rows);
        }
        open[finding.key].push_back({finding, night->second[finding.key]});
    }
    return open;
}

} // namespace

PairedNight judge_paired_night(const Timeline& timeline, const std::string& commit, std::vector<PairedSeries> series,
                               const std::map<SeriesKey, SeriesReference>& known) {
    PairedNight night{std::move(series)};
    std::map<SeriesKey, std::vector<OpenRegression>> open = open_regressions(timeline);
    const std::map<SeriesKey, SeriesReference> latest = references_of(timeline);
    for (PairedSeries& own : night.series) {
        const auto now = latest.find(own.key);
        if (own.reference.empty()) {
            continue;
        }
        if (now != latest.end() && now->second.commit != own.reference) { // it was pinned meanwhile
            own.becomes_reference = false;
        } else if (auto finding = judge_paired_series(own, commit, known.at(own.key), open[own.key])) {
            night.findings.push_back(std::move(*finding));
        }
    }
    return night;
}

} // namespace pmubench
