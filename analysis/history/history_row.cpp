#include "analysis/history/history_row.h"

#include <cmath>
#include <fmt/core.h>

namespace pmubench {
namespace {

std::string remark_on_night(const ComparisonRow& row, const NightJudgement& judgement, std::span<const Night> nights) {
    using Reason = NightJudgement::Reason;
    const char* against = judgement.reason == Reason::creep ? " from the pin" : "";
    if (judgement.reason == Reason::alternating) {
        return "alternates between two levels; find what differs between the nights, or pin a slow one";
    }
    if (judgement.reason == Reason::recovering) {
        return "back for one night; a second would end the regression";
    }
    switch (row.verdict) {
    case Verdict::regressed:
        if (judgement.reason == Reason::creep) {
            return "has crept from the pin";
        }
        return judgement.reason == Reason::lasting && judgement.since < nights.size()
                   ? "since " + nights[judgement.since].title()
                   : "";
    case Verdict::suspect: return fmt::format("one night beyond the limit{}; a second would confirm it", against);
    case Verdict::inconclusive:
        return fmt::format("one night far beyond the limit{}; a second would confirm it", against);
    case Verdict::unchanged:
        if (judgement.reason == Reason::unconfirmed) {
            return row.better == Better::neither ? "different for one night; a second would confirm it"
                                                 : "better for one night; a second would confirm it";
        }
        return judgement.exact || !row.ratio
                   ? ""
                   : fmt::format("a change beyond {:.1f}% would have been seen", 100 * row.threshold.value_or(0));
    default: return "";
    }
}

} // namespace

void record_judgement(ComparisonRow& row, const NightJudgement& judgement, const Limits& limits,
                      std::span<const Night> nights) {
    const NightLevel& level = judgement.level;
    row.basis = judgement.exact ? Basis::exact : Basis::history;
    row.verdict = judgement.verdict;
    row.ratio.reset();
    record_values(row, level.centre, row.candidate.value.value_or(0));
    row.baseline.column = nullptr;
    row.baseline.stddev = level.linear ? level.noise : level.noise * level.centre;
    const double margin = judgement.deviations * level.relative_noise();
    row.threshold = std::max(limits.threshold, std::expm1(margin));
    if (row.ratio && !judgement.exact) {
        const double confidence = std::erf(judgement.deviations / std::sqrt(2.0));
        record_estimate(row, Estimate::around(std::log(*row.ratio), margin, confidence));
    }
    row.remark = remark_on_night(row, judgement, nights);
}

void record_as_accepted(ComparisonRow& row, const Limits& limits, const std::string& reason) {
    if (!row.candidate.value && !row.candidate.state) {
        row.gated = false;
        return;
    }
    row.baseline = row.candidate;
    row.low = row.high = row.confidence = std::nullopt;
    if (row.candidate.value) {
        record_values(row, *row.candidate.value, *row.candidate.value);
        row.basis = Basis::history;
        row.threshold = limits.threshold;
    }
    row.verdict = Verdict::unchanged;
    row.remark = row.gated ? "accepted by a pin" + (reason.empty() ? "" : ": " + reason) : "";
}

void remark_on_stray_runs(ComparisonRow& row, double mean) {
    const double typical = row.candidate.value.value_or(0);
    const double threshold = row.threshold.value_or(0);
    if (!row.gated || !is_beyond(log_change(typical, mean), threshold)) {
        return;
    }
    const double change = log_change(row.baseline.value.value_or(0), mean);
    if (row.verdict == Verdict::unchanged && worse_sign(row.better) * change > 0 && is_beyond(change, threshold)) {
        row.verdict = Verdict::suspect;
        row.remark.clear();
    }
    row.remark += fmt::format("{}a stray run is left out, which would move the mean by {:+.0f}%",
                              row.remark.empty() ? "" : "; ", 100 * (mean / typical - 1));
}

std::optional<Note> note_on_creep(const ComparisonRow& row, const NightJudgement& judgement, const Limits& limits,
                                  double first_level) {
    const NightLevel first{first_level, judgement.level.noise, judgement.level.linear};
    const int sign = worse_sign(row.better);
    const double tonight = row.candidate.value.value_or(0);
    if (sign == 0 || side_beyond(first, judgement.level.centre, limits) != sign ||
        side_beyond(first, tonight, limits) != sign) {
        return std::nullopt;
    }
    const std::string size = first_level > 0 ? fmt::format("{:+.1f}%", 100 * (judgement.level.centre / first_level - 1))
                                             : fmt::format("{:+g}", judgement.level.centre - first_level);
    return Note{"creep",
                fmt::format("{} of {} has crept {} since its first nights; 'pmubench history pin' sets a reference "
                            "against which creep is a regression",
                            row.metric, row.key->title(), size),
                row.key->benchmark, row.metric};
}

} // namespace pmubench
