#include "collector/site/concerns.h"

#include "analysis/base/timestamp.h"
#include "analysis/report/document/numbers.h"
#include "analysis/report/view/parts.h"
#include "analysis/verdict/outcome.h"
#include "collector/site/addresses.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <fmt/core.h>

namespace pmubench {
namespace {

using VerdictRows = std::vector<const ComparisonRow*>;
constexpr std::size_t most_places = 3;

// Those that are sure to have grown, or are new, and that are not dwarfed by the first.
std::vector<ProfileChange> worst_places(std::vector<ProfileChange> places) {
    const auto growth = [](const ProfileChange& place) { return place.candidate - place.baseline; };
    std::vector<ProfileChange> worst;
    for (ProfileChange& place : places) {
        const bool grew = (place.verdict == Verdict::regressed || place.verdict == Verdict::added) && growth(place) > 0;
        const bool matters =
            worst.empty() || (place.metric == worst.front().metric && growth(place) > growth(worst.front()) / 10);
        if (grew && matters && worst.size() < most_places) {
            worst.push_back(std::move(place));
        }
    }
    return worst;
}

// Too few nights show no step, so this is where the last of them left the baseline's side for the newest value's.
std::optional<std::size_t> start_among_few(const Trace& trace) {
    const double before = trace.row->baseline.value.value_or(0);
    const double after = trace.points.back().value;
    for (std::size_t point = trace.points.size() - 1; point > 0; --point) {
        const double earlier = trace.points[point - 1].value;
        if (std::abs(earlier - before) < std::abs(earlier - after)) {
            return point;
        }
    }
    return std::nullopt;
}

// The concerns of one benchmark on one machine.
class ConcernFinder {
  public:
    ConcernFinder(const JudgedLab& lab, const BenchmarkPast& benchmark, const SiteMachine& machine)
        : benchmark_(benchmark), machine_(machine), rows_(lab.rows_of(machine, benchmark.key)) {}

    std::vector<Concern> find() && {
        add_failure();
        add_regressions();
        if (found_.empty() && !has_failed_) {
            add_of_rows(Urgency::unsettled, gated_rows({Verdict::inconclusive, Verdict::suspect, Verdict::removed}));
        }
        if (found_.empty()) {
            add_improvement();
        }
        return std::move(found_);
    }

  private:
    VerdictRows gated_rows(std::initializer_list<Verdict> verdicts) const {
        VerdictRows rows;
        std::ranges::copy_if(rows_, std::back_inserter(rows), [&](const ComparisonRow* row) {
            return row->gated && row->candidate.state != State::fail && std::ranges::count(verdicts, row->verdict) > 0;
        });
        std::ranges::stable_sort(rows, {}, [](const ComparisonRow* row) {
            return std::pair(row->key->is_function(), prominence_of(row->metric));
        });
        return rows;
    }

    const Trace* trace_of(const ComparisonRow& row) const {
        const auto found = std::ranges::find(benchmark_.traces, &row, &Trace::row);
        return found == benchmark_.traces.end() ? nullptr : &*found;
    }

    // The first point of what the newest night's verdict is about.
    std::optional<std::size_t> start_of(const Trace& trace) const {
        const std::size_t newest = machine_.nights.size() - 1;
        if (trace.points.back().night != newest) {
            return std::nullopt;
        }
        if (trace.is_state()) {
            const auto other = std::find_if(trace.points.rbegin(), trace.points.rend(), [&](const TracePoint& point) {
                return point.value != trace.points.back().value;
            });
            return static_cast<std::size_t>(trace.points.rend() - other);
        }
        if (trace.row->verdict != Verdict::regressed) {
            return trace.points.size() - 1;
        }
        const double threshold = std::log1p(trace.limits.threshold);
        for (const Episode& episode : machine_.timeline.episodes(newest, std::array{trace.track})) {
            if (episode.lowest <= threshold && threshold < episode.highest) {
                return trace.point_from(episode.since);
            }
        }
        const bool stepped = !trace.changes.empty() && (trace.changes.back().verdict == Verdict::regressed ||
                                                        trace.changes.back().verdict == Verdict::suspect);
        if (stepped) {
            return trace.changes.back().point;
        }
        return trace.points.size() <= centre_nights + 1 ? start_among_few(trace) : std::nullopt;
    }

    MovedMetric moved(const ComparisonRow& row) const {
        const bool of_function = row.key->is_function() && !benchmark_.key.is_function();
        const bool paired = row.basis == Basis::paired;
        MovedMetric metric{.metric =
                               row.metric + (of_function ? " of " + value_of(row.key->labels, labels::function) : ""),
                           .machine = machine_.name(),
                           .unit = std::string(display_unit(row)),
                           .before = row.baseline.value,
                           .after = row.candidate.value,
                           .ratio = row.ratio,
                           .low = paired ? row.low : std::nullopt,
                           .high = paired ? row.high : std::nullopt,
                           .verdict = row.verdict,
                           .remark = row.remark};
        const Trace* trace = trace_of(row);
        if (const auto start =
                trace != nullptr && row.verdict == Verdict::regressed ? start_of(*trace) : std::nullopt) {
            metric.since = trace->night_of(*start).time;
            metric.remark = row.remark == "since " + trace->night_of(*start).title() ? "" : row.remark;
        }
        return metric;
    }

    Concern& add(Urgency urgency, const Trace* trace, std::optional<std::size_t> start) {
        Concern& concern = found_.emplace_back(Concern{urgency, benchmark_.key, benchmark_.page});
        if (trace == nullptr) {
            return concern;
        }
        if (start) {
            concern.origin = {*start > 0 ? trace->night_of(*start - 1).commit : "", trace->night_of(*start).commit,
                              trace->night_of(*start).time};
        }
        if (trace->is_state()) {
            return concern;
        }
        concern.sketch = Sketch::of(*trace, start);
        concern.view =
            fmt::format("#metric={}&from={}", percent_encoded(trace->about().metric), format_time(concern.sketch.from));
        if (start.value_or(0) > 0) {
            concern.view += fmt::format("&a={}@{}", format_time(trace->night_of(*start - 1).time),
                                        percent_encoded(machine_.name()));
        }
        return concern;
    }

    void add_of_rows(Urgency urgency, const VerdictRows& rows) {
        if (rows.empty()) {
            return;
        }
        const Trace* trace = trace_of(*rows.front());
        Concern& concern = add(urgency, trace, trace != nullptr ? start_of(*trace) : std::nullopt);
        for (const ComparisonRow* row : rows) {
            concern.metrics.push_back(moved(*row));
        }
        concern.places = urgency == Urgency::regressed ? functions_behind() : concern.places;
    }

    std::vector<ProfileChange> functions_behind() const {
        std::vector<ProfileChange> functions;
        for (const ComparisonRow* row : rows_) {
            if (row->key->is_function() && !benchmark_.key.is_function() && row->candidate.value &&
                row->unit != units::ratio && row->metric != metrics::size) {
                functions.push_back({{value_of(row->key->labels, labels::function)},
                                     row->metric,
                                     row->unit,
                                     row->baseline.value.value_or(0),
                                     *row->candidate.value,
                                     row->verdict});
            }
        }
        return worst_places(std::move(functions));
    }

    // `check` passes a finding that is open where it is given another gate or threshold than `nightly` had.
    bool is_tolerated(const NightFinding& finding) const {
        const auto passes = [](const ComparisonRow* row) { return outcome_of(*row) == Outcome::passed; };
        return std::ranges::count(rows_, finding.metric, &ComparisonRow::metric) > 0 &&
               std::ranges::all_of(rows_, passes);
    }

    std::vector<const NightFinding*> open_findings(bool of_states) const {
        std::vector<const NightFinding*> open;
        for (const NightFinding& finding : machine_.findings_about(benchmark_.key)) {
            const bool is_state = machine_.newest.info(finding.metric).unit == units::state;
            if (finding.status == NightFinding::Status::open && is_state == of_states && !is_tolerated(finding)) {
                open.push_back(&finding);
            }
        }
        return open;
    }

    Origin origin_of(const NightFinding& finding, const Culprit* culprit) const {
        return {finding.good,
                finding.bad,
                machine_.nights[finding.night].time,
                culprit != nullptr ? std::optional(*culprit) : std::nullopt,
                finding.search.has_value(),
                finding.remark};
    }

    void add_failure() {
        const auto failed =
            std::ranges::find(rows_, State::fail, [](const ComparisonRow* row) { return row->candidate.state; });
        has_failed_ = failed != rows_.end();
        if (!has_failed_) {
            return;
        }
        const Trace* trace = trace_of(**failed);
        const std::optional<std::size_t> start = trace != nullptr ? start_of(*trace) : std::nullopt;
        const std::optional<std::size_t> pin = machine_.timeline.pin_of(benchmark_.key);
        if (start && pin && trace->points[*start].night <= *pin) {
            return;
        }
        Concern& concern = add(Urgency::failed, trace, start);
        concern.metrics.push_back(
            {.metric = (*failed)->metric, .machine = machine_.name(), .remark = "fail", .since = concern.origin.time});
        for (const NightFinding* finding : open_findings(true)) {
            concern.origin = origin_of(*finding, finding->culprits.empty() ? nullptr : &finding->culprits.front());
        }
        const auto series = std::ranges::find(machine_.newest.series, benchmark_.key, &Series::key);
        if (series != machine_.newest.series.end() && !series->failures.empty()) {
            concern.failure = series->failures.front();
        }
    }

    void add_of_finding(const NightFinding& finding, const Culprit* culprit) {
        const Trace* trace = benchmark_.current(machine_, finding.metric);
        Concern& concern =
            add(Urgency::regressed, trace, trace != nullptr ? trace->point_from(finding.night) : std::nullopt);
        concern.origin = origin_of(finding, culprit);
        MovedMetric metric{finding.metric, machine_.name()};
        metric.verdict = Verdict::regressed;
        metric.since = concern.origin.time;
        const auto take_ratio = [&](const auto& from) {
            metric.ratio = from.ratio;
            metric.low = from.low;
            metric.high = from.high;
        };
        take_ratio(finding);
        if (culprit != nullptr) {
            metric.metric = culprit->metric;
            metric.remark = culprit->remark;
            take_ratio(*culprit);
            concern.places = worst_places(culprit->profile.paths);
            concern.places = concern.places.empty() ? worst_places(culprit->profile.functions) : concern.places;
        }
        concern.metrics.push_back(std::move(metric));
    }

    void add_regressions() {
        const VerdictRows rows = gated_rows({Verdict::regressed});
        const std::size_t first = found_.size();
        const std::vector<const NightFinding*> open = open_findings(false);
        for (const NightFinding* finding : open) {
            if (finding->culprits.empty()) {
                add_of_finding(*finding, nullptr);
            }
            for (const Culprit& culprit : finding->culprits) {
                add_of_finding(*finding, &culprit);
            }
        }
        if (found_.size() == first) {
            add_of_rows(Urgency::regressed, rows);
        } else if (found_.size() == first + 1 && !rows.empty()) {
            // With a single cause, all of tonight's distance from the reference is its doing.
            std::vector<MovedMetric>& metrics = found_.back().metrics;
            const MovedMetric first_night = metrics.front();
            metrics.clear();
            for (const ComparisonRow* row : rows) {
                MovedMetric metric = moved(*row);
                metric.since = first_night.since;
                metric.remark =
                    metric.remark == "since " + machine_.nights[open.front()->night].title() ? "" : metric.remark;
                metrics.insert(row->metric == first_night.metric ? metrics.begin() : metrics.end(), std::move(metric));
            }
        }
    }

    bool has_improved(const Trace& trace) const {
        if (trace.machine != &machine_ || !trace.gated || !trace.current || trace.changes.empty()) {
            return false;
        }
        const TraceChange& change = trace.changes.back();
        const bool confirmed = change.found || change.point + 1 < trace.points.size() ||
                               (trace.row != nullptr && trace.row->verdict == Verdict::improved);
        return change.verdict == Verdict::improved && confirmed &&
               trace.points[change.point].night + recent_nights >= machine_.nights.size();
    }

    void add_improvement() {
        for (const Trace& trace : benchmark_.traces) {
            if (!has_improved(trace)) {
                continue;
            }
            const TraceChange& change = trace.changes.back();
            Concern& concern = found_.empty() ? add(Urgency::improved, &trace, change.point) : found_.back();
            concern.metrics.push_back({.metric = trace.about().metric,
                                       .machine = machine_.name(),
                                       .unit = std::string(display_unit(trace.about().info)),
                                       .before = change.before,
                                       .after = change.after,
                                       .ratio = change.ratio(),
                                       .verdict = change.verdict,
                                       .since = trace.night_of(change.point).time});
        }
    }

    const BenchmarkPast& benchmark_;
    const SiteMachine& machine_;
    std::span<const ComparisonRow* const> rows_;
    std::vector<Concern> found_;
    bool has_failed_ = false;
};

// Two machines show one concern, unless bisection has told them apart.
bool is_same_concern(const Concern& known, const Concern& other) {
    return known.urgency == other.urgency && known.metrics.back().machine != other.metrics.front().machine &&
           (!known.origin.culprit || !other.origin.culprit || known.origin.identity() == other.origin.identity());
}

} // namespace

std::string_view name_of(Urgency urgency) {
    constexpr std::array<std::string_view, 6> names{"regressed", "failed", "unsettled",
                                                    "improved",  "steady", "retired"};
    return names.at(static_cast<std::size_t>(urgency));
}

Tone tone_of(Urgency urgency) {
    constexpr std::array tones{Tone::bad, Tone::bad, Tone::warning, Tone::good, Tone::faint, Tone::faint};
    return tones.at(static_cast<std::size_t>(urgency));
}

std::string MovedMetric::change() const {
    if (ratio) {
        return format_change(*ratio);
    }
    return before && after ? format_difference(*after - *before, unit) : "";
}

std::string Origin::identity() const {
    if (culprit) {
        return culprit->commit;
    }
    return fmt::format("{}..{} {}", good, bad, bad.empty() || good == bad ? time.value_or(0) : 0);
}

double Concern::size() const {
    return std::abs(std::log(metrics.front().ratio.value_or(1)));
}

std::vector<Concern> concerns_of(const JudgedLab& lab, const BenchmarkPast& benchmark) {
    std::vector<Concern> all;
    for (const SiteMachine& machine : lab.machines()) {
        for (Concern& concern : ConcernFinder(lab, benchmark, machine).find()) {
            const auto same =
                std::ranges::find_if(all, [&](const Concern& known) { return is_same_concern(known, concern); });
            if (same == all.end()) {
                all.push_back(std::move(concern));
                continue;
            }
            if (concern.origin.culprit && !same->origin.culprit) {
                std::swap(*same, concern);
            }
            same->metrics.insert(same->metrics.end(), concern.metrics.begin(), concern.metrics.end());
        }
    }
    std::ranges::stable_sort(all, {}, &Concern::urgency);
    return all;
}

} // namespace pmubench
