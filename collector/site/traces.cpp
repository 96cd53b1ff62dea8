#include "collector/site/traces.h"

#include "analysis/history/change_points.h"
#include "analysis/io/history/stored_timeline.h"
#include "analysis/model/functions.h"
#include "analysis/report/view/parts.h"
#include "collector/site/addresses.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace pmubench {
namespace {

// The database holds the values night by night, so each batch of benchmarks is one pass over the nights.
constexpr std::size_t points_per_batch = 500'000;
// The nights by which noise may misplace a step.
constexpr std::size_t step_slack = 2;

std::map<SeriesKey, std::vector<Trace>> empty_traces(const JudgedLab& lab) {
    std::map<SeriesKey, std::vector<Trace>> by_key;
    for (const bool functions : {false, true}) {
        for (const SiteMachine& machine : lab.machines()) {
            for (const std::size_t track : machine.tracks) {
                const SeriesKey& key = machine.timeline.tracks()[track].key;
                if (key.is_function() == functions && !(functions && by_key.contains(program_key(key)))) {
                    by_key[key].push_back({&machine, track});
                }
            }
        }
    }
    return by_key;
}

void read_trace_points(const SiteMachine& machine, std::vector<BenchmarkPast>& batch) {
    std::vector<std::size_t> wanted;
    std::vector<Trace*> by_track(machine.timeline.tracks().size());
    for (BenchmarkPast& benchmark : batch) {
        for (Trace& trace : benchmark.traces) {
            if (trace.machine == &machine) {
                wanted.push_back(trace.track);
                by_track[trace.track] = &trace;
            }
        }
    }
    std::ranges::sort(wanted);
    for (std::size_t night = 0; night < machine.nights.size(); ++night) {
        for (const NightValue& value : machine.timeline.values(night, wanted)) {
            if (value.value) {
                by_track[value.track]->points.push_back({night, *value.value, value.stddev});
            }
        }
    }
}

void read_trace_ratios(const SiteMachine& machine, std::vector<BenchmarkPast>& batch) {
    std::map<const Trace*, std::string> references;
    machine.stored.visit_ratios(batch.front().key.benchmark, batch.back().key.benchmark, [&](const StoredRatios& pair) {
        const auto benchmark = std::ranges::lower_bound(batch, pair.key, {}, &BenchmarkPast::key);
        if (benchmark == batch.end() || benchmark->key != pair.key) {
            return;
        }
        for (Trace& trace : benchmark->traces) {
            if (trace.machine != &machine) {
                continue;
            }
            const auto found = std::ranges::find(pair.ratios, trace.about().metric, &StoredRatios::Ratio::metric);
            if (found != pair.ratios.end() &&
                std::ranges::binary_search(trace.points, pair.night, {}, &TracePoint::night)) {
                std::string& reference = references[&trace];
                trace.ratios.push_back(
                    {pair.night, found->ratio, found->low, found->high, reference != pair.reference});
                reference = pair.reference;
            }
        }
    });
}

// The logarithm of how far the code moved in the nights from `first` to `last`; nothing unless they were paired.
std::optional<double> paired_move(const Trace& trace, std::size_t first, std::size_t last) {
    std::optional<double> move;
    auto pair = std::ranges::lower_bound(trace.ratios, first, {}, &TraceRatio::night);
    for (; pair != trace.ratios.end() && pair->night <= last; ++pair) {
        const bool fresh = pair->new_reference || pair == trace.ratios.begin();
        move = move.value_or(0) + std::log(pair->ratio / (fresh ? 1 : std::prev(pair)->ratio));
    }
    return move;
}

bool is_missed_by_pairs(const Trace& trace, const TraceChange& change) {
    const std::size_t night = trace.points[change.point].night;
    if (!change.ratio() || !paired_move(trace, night, night)) {
        return false;
    }
    for (std::size_t first = night - std::min(night, step_slack); first <= night; ++first) {
        for (std::size_t last = night; last <= night + step_slack; ++last) {
            if (*paired_move(trace, first, last) / std::log(*change.ratio()) > 0.5) {
                return false;
            }
        }
    }
    return true;
}

// The pairs know better than the levels, which follow the machine as well as the code.
void correct_by_pairs(Trace& trace) {
    for (TraceChange& change : trace.changes) {
        if (is_missed_by_pairs(trace, change)) {
            change.verdict = Verdict::changed;
            change.of_the_machine = true;
        }
    }
    for (const NightFinding& finding : trace.machine->findings_about(trace.about().key)) {
        const std::optional<double> move = paired_move(trace, finding.night, finding.night);
        if (finding.metric != trace.about().metric || !move) {
            continue;
        }
        const std::size_t point = *trace.point_from(finding.night);
        std::erase_if(trace.changes, [&](const TraceChange& change) {
            return change.point + step_slack >= point && change.point <= point + step_slack && !change.of_the_machine &&
                   !change.found && (change.after > change.before) == (*move > 0);
        });
        const double after = trace.points[point].value;
        trace.changes.insert(std::ranges::upper_bound(trace.changes, point, {}, &TraceChange::point),
                             {.point = point,
                              .before = after / std::exp(*move),
                              .after = after,
                              .verdict = finding.verdict,
                              .found = true});
    }
}

void find_trace_changes(Trace& trace) {
    const Track& about = trace.about();
    std::vector<double> values(trace.points.size());
    std::ranges::transform(trace.points, values.begin(), &TracePoint::value);
    for (const LevelStep& step : find_steps(values, trace.limits)) {
        trace.changes.push_back(
            {step.first, step.before, step.after, verdict_of_step(step, values.size(), about.info)});
    }
    correct_by_pairs(trace);
    const NightLevel level = level_of_nights(values);
    if (values.size() >= centre_nights && !level.linear) {
        trace.noise = level.noise;
    }
}

void judge_traces(const JudgedLab& lab, BenchmarkPast& benchmark) {
    std::erase_if(benchmark.traces, [](const Trace& trace) { return trace.points.empty(); });
    for (Trace& trace : benchmark.traces) {
        const Track& about = trace.about();
        const SiteMachine& machine = *trace.machine;
        trace.current = std::ranges::none_of(machine.timeline.tracks_named(about.key, about.metric), [&](auto other) {
            return machine.timeline.tracks()[other].last_time > about.last_time;
        });
        for (const ComparisonRow* row : lab.rows_of(machine, about.key)) {
            if (trace.current && row->metric == about.metric && row->key->is_function() == about.key.is_function()) {
                trace.row = row;
            }
        }
        trace.gated = trace.row != nullptr ? trace.row->gated : about.info.gated;
        trace.limits = machine.policy.limits(lab.judged_key(machine, about.key), about.metric, Basis::history);
        if (!trace.is_state()) {
            find_trace_changes(trace);
        }
    }
    std::ranges::stable_sort(benchmark.traces, {}, [](const Trace& trace) {
        return std::tuple(trace.is_state(), !trace.current, !trace.gated, prominence_of(trace.about().metric));
    });
}

} // namespace

std::optional<double> TraceChange::ratio() const {
    return before > 0 && after > 0 ? std::optional(after / before) : std::nullopt;
}

std::optional<std::size_t> Trace::point_from(std::size_t night) const {
    const auto point = std::ranges::lower_bound(points, night, {}, &TracePoint::night);
    return point == points.end() ? std::nullopt : std::optional(static_cast<std::size_t>(point - points.begin()));
}

const Trace* BenchmarkPast::current(const SiteMachine& machine, std::string_view metric) const {
    const auto found = std::ranges::find_if(traces, [&](const Trace& trace) {
        return trace.machine == &machine && trace.current && trace.about().metric == metric;
    });
    return found == traces.end() ? nullptr : &*found;
}

const Trace* BenchmarkPast::leading(const SiteMachine& machine) const {
    const auto found = std::ranges::find(traces, &machine, &Trace::machine);
    return found == traces.end() || found->is_state() ? nullptr : &*found;
}

void read_benchmarks(const JudgedLab& lab, const std::function<void(const BenchmarkPast&)>& visit) {
    PageNames names;
    std::vector<BenchmarkPast> batch;
    std::size_t points = 0;
    const auto finish_batch = [&] {
        for (const SiteMachine& machine : lab.machines()) {
            read_trace_points(machine, batch);
            read_trace_ratios(machine, batch);
        }
        for (BenchmarkPast& benchmark : batch) {
            judge_traces(lab, benchmark);
            visit(benchmark);
        }
        batch.clear();
        points = 0;
    };
    for (auto& [key, traces] : empty_traces(lab)) {
        for (const Trace& trace : traces) {
            points += trace.machine->nights.size();
        }
        batch.push_back({key, names.add(key), std::move(traces)});
        if (points >= points_per_batch) {
            finish_batch();
        }
    }
    if (!batch.empty()) {
        finish_batch();
    }
}

} // namespace pmubench
