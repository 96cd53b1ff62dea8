#include "collector/site/morning.h"

#include "analysis/base/text.h"
#include "analysis/report/document/numbers.h"
#include "analysis/report/view/parts.h"
#include "analysis/stats/statistics.h"
#include "analysis/stats/summary.h"

#include <algorithm>
#include <limits>
#include <tuple>

namespace pmubench {
namespace {

// Half a day after the longest of its recent pauses, so that a lab which rests at weekends is not late on Mondays.
std::int64_t next_night_due(std::span<const Night> nights) {
    constexpr std::int64_t day = 86400;
    std::int64_t pause = day;
    for (std::size_t night = nights.size() - std::min(nights.size() - 1, recent_nights); night < nights.size();
         ++night) {
        pause = std::max(pause, nights[night].time - nights[night - 1].time);
    }
    return nights.back().time + pause + day / 2;
}

bool is_measured_tonight(const Trace& trace) {
    return trace.points.back().night + 1 == trace.machine->nights.size();
}

// What its most pressing concern is about, or else its first metric on a machine that still measures it.
const Trace* trace_for_tile(const BenchmarkPast& benchmark, const std::vector<Concern>& concerns) {
    const auto rank = [&](const Trace& trace) {
        const MovedMetric* lead = concerns.empty() ? nullptr : &concerns.front().metrics.front();
        const bool concerned = lead != nullptr && trace.current && lead->machine == trace.machine->name() &&
                               lead->metric == trace.about().metric;
        return std::tuple(trace.is_state(), !concerned, !is_measured_tonight(trace));
    };
    const auto best = std::ranges::min_element(benchmark.traces, {}, rank);
    return best == benchmark.traces.end() || best->is_state() ? nullptr : &*best;
}

BenchmarkTile tile_of(const BenchmarkPast& benchmark, const std::vector<Concern>& concerns) {
    const bool works = std::ranges::any_of(benchmark.traces, [&](const Trace& trace) {
        return is_measured_tonight(trace) && (!trace.is_state() || benchmark.leading(*trace.machine) == nullptr);
    });
    const Urgency at_rest = works ? Urgency::steady : Urgency::retired;
    BenchmarkTile tile{benchmark.key.title(), benchmark.page, concerns.empty() ? at_rest : concerns.front().urgency};
    const Trace* trace = trace_for_tile(benchmark, concerns);
    if (trace == nullptr) {
        return tile;
    }
    tile.metric = trace->about().metric;
    tile.machine = trace->machine->name();
    tile.unit = display_unit(trace->about().info);
    tile.better = trace->about().info.better;
    tile.value = trace->points.back().value;
    tile.noise = trace->noise;
    if (!concerns.empty() && !concerns.front().sketch.values.empty()) {
        const Concern& concern = concerns.front();
        tile.ratio = concern.metrics.front().ratio;
        tile.changed = concern.origin.time;
        tile.tone = tone_of(concern.urgency);
        tile.sketch = concern.sketch;
        return tile;
    }
    tile.sketch = Sketch::of(*trace, std::nullopt);
    if (!trace->changes.empty()) {
        tile.ratio = trace->changes.back().ratio();
        tile.changed = trace->night_of(trace->changes.back().point).time;
    }
    return tile;
}

void add_to_health(MachineHealth& health, const Trace& trace) {
    if (trace.noise && is_measured_tonight(trace)) {
        health.noises.push_back(*trace.noise);
    }
    const std::size_t nights = trace.machine->nights.size();
    const auto recent =
        std::span(trace.points).subspan(trace.point_from(nights - health.levels.size()).value_or(trace.points.size()));
    std::vector<double> values(recent.size());
    std::ranges::transform(recent, values.begin(), &TracePoint::value);
    const double usual = values.empty() ? 0 : median_of(std::move(values));
    for (const TracePoint& point : recent) {
        if (usual > 0 && point.value > 0) {
            const bool is_rate = trace.about().info.better == Better::higher;
            health.levels[nights - 1 - point.night].push_back(is_rate ? usual / point.value : point.value / usual);
        }
    }
}

} // namespace

Sketch MachineHealth::sketch() const {
    Sketch drawn;
    for (auto night = levels.rbegin(); night != levels.rend(); ++night) {
        if (!night->empty()) {
            drawn.values.push_back(median_of(*night));
        }
    }
    return drawn;
}

Morning::Morning(const JudgedLab& lab) : outcome_(lab.verdicts().outcome) {
    std::int64_t newest = std::numeric_limits<std::int64_t>::min();
    for (const SiteMachine& machine : lab.machines()) {
        newest = std::max(newest, machine.nights.back().time);
    }
    for (const SiteMachine& machine : lab.machines()) {
        MachineHealth& health = machines.emplace_back(MachineHealth{&machine, next_night_due(machine.nights)});
        constexpr std::int64_t month = 30 * 86400;
        health.retired = newest > health.due + month;
        health.silent = newest > health.due && !health.retired;
        health.measured = machine.newest.series.size();
        health.failed = static_cast<std::size_t>(std::ranges::count_if(machine.newest.series, has_failed));
        health.levels.resize(std::min(machine.nights.size(), sketched_nights));
    }
}

void Morning::add(const BenchmarkPast& benchmark, const std::vector<Concern>& own) {
    concerns.insert(concerns.end(), own.begin(), own.end());
    tiles.push_back(tile_of(benchmark, own));
    for (MachineHealth& health : machines) {
        if (const Trace* trace = benchmark.leading(*health.machine)) {
            add_to_health(health, *trace);
        }
    }
}

void Morning::finish() {
    std::ranges::stable_sort(tiles, {}, &BenchmarkTile::urgency);
    // Machines may have met one commit on different nights.
    std::map<std::string, std::int64_t> newest;
    for (const Concern& concern : concerns) {
        std::int64_t& time = newest[concern.origin.identity()];
        time = std::max(time, concern.origin.time.value_or(0));
    }
    std::ranges::stable_sort(concerns, {}, [&](const Concern& concern) {
        const std::string origin = concern.origin.identity();
        return std::tuple(concern.urgency, -newest.at(origin), origin, -concern.size());
    });
}

std::size_t Morning::count(Urgency urgency) const {
    return static_cast<std::size_t>(std::ranges::count(concerns, urgency, &Concern::urgency));
}

std::string Morning::headline() const {
    std::vector<std::string> parts;
    const auto mention = [&](std::size_t number, std::string_view noun) {
        if (number > 0) {
            parts.push_back(count_of(number, noun));
        }
    };
    mention(count(Urgency::regressed), "open regression");
    mention(count(Urgency::failed), "failure");
    mention(count(Urgency::unsettled), "unsettled benchmark");
    mention(static_cast<std::size_t>(std::ranges::count(machines, true, &MachineHealth::silent)), "silent machine");
    if (parts.empty()) {
        return outcome_ == Outcome::passed ? "Nothing to do: no open regression and no failure"
                                           : "The newest night did not pass: see the notes";
    }
    return join(parts, ", ");
}

Tone Morning::tone() const {
    if (count(Urgency::regressed) + count(Urgency::failed) > 0) {
        return Tone::bad;
    }
    const bool silent = std::ranges::any_of(machines, &MachineHealth::silent);
    return silent || count(Urgency::unsettled) > 0 || outcome_ != Outcome::passed ? Tone::warning : Tone::good;
}

} // namespace pmubench
