#include "analysis/history/paired_verdicts.h"

#include "analysis/history/history_row.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <utility>

namespace pmubench {
namespace {

// The runs of the reference are not kept, but the interval is enough for another threshold.
void judge_stored_row(ComparisonRow& row, const GatePolicy& policy, const GateOptions& gate) {
    if (!gate.gates.empty()) {
        row.gated = policy.is_gated(*row.key, row.metric);
    }
    if (row.metric == metrics::compile_time && row.basis == Basis::single && row.ratio && !row.gated) {
        row.verdict = Verdict::inconclusive;
        row.ratio = std::nullopt;
        row.remark = "one build a side, and the reference's may be of another night";
    }
    if (!row.threshold || !row.ratio || *row.ratio <= 0 || row.doubted) {
        return;
    }
    const Limits limits = policy.limits(*row.key, row.metric, row.basis);
    const auto names_it = [&](const ThresholdRule& rule) {
        return rule.metric.empty() || names_metric(rule.metric, row.metric);
    };
    const bool is_asked = std::ranges::any_of(gate.thresholds, names_it) ||
                          std::ranges::any_of(gate.file_thresholds, names_it) || !gate.variability.empty();
    if (is_asked && limits.threshold != *row.threshold) {
        const double centre = std::log(*row.ratio);
        const Estimate estimate{centre, row.low ? std::log(*row.low) : centre, row.high ? std::log(*row.high) : centre};
        row.threshold = limits.threshold;
        row.verdict = apply_rule(estimate, limits.threshold, row.better);
        row.remark.clear();
    }
    if (policy.has_own_minimum(row.metric) && row.verdict != Verdict::unchanged &&
        is_below_minimum(row.difference.value_or(0), limits.min_change)) {
        row.verdict = Verdict::unchanged;
        row.remark = "the difference is below --min-change";
    }
}

bool is_open_finding(const NightFinding& finding) {
    return finding.status == NightFinding::Status::open;
}

} // namespace

PairedVerdicts::PairedVerdicts(const Timeline& timeline, std::size_t night) : timeline_(timeline) {
    for (PairedSeries& series : night < timeline.due_nights() ? timeline.pairs(night) : std::vector<PairedSeries>{}) {
        is_nightly_ = true;
        if (!series.reference.empty()) {
            const SeriesKey key = series.key;
            series_.emplace(key, std::move(series));
        }
    }
    if (!is_nightly_) {
        return;
    }
    commit_ = timeline.nights[night].commit;
    references_ = references_of(timeline);
    for (const NightFinding& finding : findings_of(timeline)) {
        if (finding.verdict == Verdict::regressed) {
            regressions_[finding.key].push_back(finding);
        }
        for (const Culprit& culprit : finding.culprits) {
            first_named_.emplace(culprit.commit, first_named_.size());
        }
    }
}

bool PairedVerdicts::has_row(const ComparisonRow& row) const {
    const auto own = series_.find(*row.key);
    return own != series_.end() && std::ranges::count(own->second.rows, row.metric, &ComparisonRow::metric) > 0;
}

void PairedVerdicts::overrule(Comparison& comparison, const GatePolicy& policy, const GateOptions& gate) const {
    if (!is_nightly_) {
        return;
    }
    name_commits(comparison);
    const std::vector<ComparisonRow> by_history = std::exchange(comparison.rows, {});
    for (auto first = by_history.begin(); first != by_history.end();) {
        const auto end =
            std::find_if(first, by_history.end(), [&](const ComparisonRow& row) { return row.key != first->key; });
        const std::size_t start = comparison.rows.size();
        add_series(comparison, {first, end}, policy, gate);
        keep_open(std::span(comparison.rows).subspan(start), comparison);
        first = end;
    }
    std::ranges::stable_sort(*comparison.culprits, {},
                             [&](const Culprit& culprit) { return first_named_.at(culprit.commit); });
}

void PairedVerdicts::name_commits(Comparison& comparison) const {
    if (!is_nightly_) {
        return;
    }
    comparison.culprits.emplace();
    comparison.candidate_commit = commit_;
    if (!series_.empty()) {
        const std::string& first = series_.begin()->second.reference;
        const auto is_first = [&](const auto& entry) { return entry.second.reference == first; };
        comparison.baseline_name = "reference";
        comparison.baseline_commit = std::ranges::all_of(series_, is_first) ? first : "";
    }
}

void PairedVerdicts::add_series(Comparison& comparison, std::span<const ComparisonRow> by_history,
                                const GatePolicy& policy, const GateOptions& gate) const {
    const std::shared_ptr<SeriesKey>& key = by_history.front().key;
    const auto paired = series_.find(*key);
    if (paired == series_.end()) {
        comparison.rows.insert(comparison.rows.end(), by_history.begin(), by_history.end());
        return;
    }
    const std::size_t start = comparison.rows.size();
    const std::vector<ComparisonRow>& stored = paired->second.rows;
    for (ComparisonRow row : stored) {
        row.key = key;
        row.better = policy.info(row.metric).better;
        row.share = policy.info(row.metric).share;
        row.part = policy.info(row.metric).part;
        if (const auto own = std::ranges::find(by_history, row.metric, &ComparisonRow::metric);
            own != by_history.end()) {
            row.multiplex = own->multiplex;
            if (own->candidate.column != nullptr && own->candidate.column->topdown) { // which has its place in the tree
                row.candidate.column = own->candidate.column;
            }
            row.missing = row.candidate.value || row.candidate.state ? Missing::none : own->missing;
        }
        judge_stored_row(row, policy, gate);
        comparison.rows.push_back(std::move(row));
    }
    // A formula that only `check` was given has no pairs.
    std::ranges::copy_if(by_history, std::back_inserter(comparison.rows), [&](const ComparisonRow& row) {
        return row.candidate.value && !policy.info(row.metric).formula.empty() &&
               std::ranges::count(stored, row.metric, &ComparisonRow::metric) == 0;
    });
    const auto found = regressions_.find(*key);
    if (found != regressions_.end() && std::ranges::any_of(found->second, is_open_finding)) {
        return;
    }
    // A pin has moved the reference since this night began, and has accepted what was open.
    const auto now = references_.find(*key);
    if (now != references_.end() && now->second.pin && now->second.commit != paired->second.reference) {
        const Acceptance& pin = timeline_.acceptances[*now->second.pin];
        const bool is_newest = pin.night + 1 == timeline_.due_nights();
        const bool had_regressed =
            found != regressions_.end() && found->second.back().status == NightFinding::Status::accepted;
        if (is_newest || had_regressed) {
            for (ComparisonRow& row : std::span(comparison.rows).subspan(start)) {
                record_as_accepted(row, policy.limits(*key, row.metric, Basis::history), pin.reason);
            }
        }
    }
}

void PairedVerdicts::keep_open(std::span<ComparisonRow> rows, Comparison& comparison) const {
    const auto found = rows.empty() ? regressions_.end() : regressions_.find(*rows.front().key);
    if (found == regressions_.end()) {
        return;
    }
    for (const NightFinding& finding : found->second) {
        if (!is_open_finding(finding)) {
            continue;
        }
        const std::string since = "since " + timeline_.nights[finding.night].title();
        for (ComparisonRow& row : rows) {
            const bool is_tolerated = row.basis != Basis::history && finding.ratio && row.threshold &&
                                      *finding.ratio > 0 && !is_beyond(std::log(*finding.ratio), *row.threshold);
            const bool is_unsettled = row.verdict == Verdict::unchanged || row.verdict == Verdict::inconclusive ||
                                      row.verdict == Verdict::suspect;
            if (row.gated && row.metric == finding.metric && is_unsettled && !is_tolerated) {
                row.verdict = Verdict::regressed;
                row.remark = since + ", and this night does not show that it is over";
            } else if (row.gated && row.verdict == Verdict::regressed && !row.remark.starts_with("since ") &&
                       finding.night + 1 < timeline_.due_nights()) {
                row.remark = since;
            }
        }
        std::ranges::copy(finding.culprits, std::back_inserter(*comparison.culprits));
        const std::string stretch = short_commit(finding.good) + ".." + short_commit(finding.bad);
        if (finding.search) {
            comparison.notes.push_back(note_on(
                finding.key, "bisect-unfinished",
                fmt::format("the search of {} goes on next night{}", stretch,
                            finding.remark.empty() ? "; --bisect-time gives it longer" : " (" + finding.remark + ')')));
        } else if (finding.culprits.empty()) {
            comparison.notes.push_back(note_on(finding.key, "no-culprit",
                                               fmt::format("no commit of {} is named: {}", stretch, finding.remark)));
        }
    }
}

} // namespace pmubench
