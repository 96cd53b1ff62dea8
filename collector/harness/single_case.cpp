#include "analysis/model/harness_details.h"
#include "analysis/stats/statistics.h"
#include "collector/harness/harness_runs.h"
#include "collector/harness/iteration_profile.h"
#include "collector/harness/simulated_metrics.h"
#include "collector/measure/profiler.h"
#include "collector/measure/topdown_descent.h"

#include <fmt/core.h>

#include <algorithm>

namespace pmubench {
namespace {

double value_in_run(const RunInspection& run, std::string_view metric) {
    const auto found = std::ranges::find_if(run.readings, [&](const auto& reading) { return reading.first == metric; });
    return found != run.readings.end() && found->second.present() ? found->second.value() : 0;
}

class SingleCase : public HarnessRuns {
  public:
    SingleCase(HarnessDriver& its_driver, std::string_view harness, std::string unit)
        : HarnessRuns(its_driver, harness, std::move(unit)) {}

    // Finds one count for all the sides, and what each costs before its first iteration.
    bool adapt(Collector& collector, std::vector<Workload>& sides) override;
    void conclude(Result& result) override;

  private:
    struct Side {
        // Of start-up.
        std::map<std::string, double> counts;
        double iterations = 0;
        Profile profile;
        std::size_t runs = 0;
        // Of each execution, less those of start-up.
        std::vector<double> counted_iterations, profiled_iterations;
    };

    std::optional<CaseReport> take_own_report(RunInspection& run);
    void measure_start_up(Collector& collector, const Workload& workload, Side& side);
    double net_iterations(const RunInspection& run, const CaseReport& report, const Side& side) const;
    void convert(RunInspection& run, Side& side);
    void divide_profiles(Result& result) const;

    std::map<SeriesKey, Side> sides_;
    bool counts_process_ = false, hides_iterations_ = false;
};

std::optional<CaseReport> SingleCase::take_own_report(RunInspection& run) {
    std::optional<CaseReport> report = take_report(run);
    if (report && report->result.series.size() != 1) {
        run.failure =
            fmt::format("the harness reported {} cases where one was asked for", report->result.series.size());
    } else if (report && !report->result.series.front().failures.empty()) {
        run.failure = "in the harness's report, " + report->result.series.front().failures.front().cause;
    }
    return run.failure.empty() ? std::move(report) : std::nullopt;
}

void SingleCase::measure_start_up(Collector& collector, const Workload& workload, Side& side) {
    constexpr std::size_t runs = 3;
    Workload least = selecting(workload, driver.traits.least_count);
    least.add_inspector([&](RunInspection& run) {
        side.runs += run.repeat ? 1 : 0;
        if (const std::optional<CaseReport> report = take_own_report(run)) {
            side.iterations = report->iterations;
        }
    });
    Measurement measurement(collector, std::move(least));
    bool running = measurement.start();
    for (std::size_t run = 0; running && run < (counts_process_ ? runs * measurement.sets() : 1); ++run) {
        running = measurement.run_once();
    }
    for (const Column& column : measurement.series().columns) {
        if (const std::optional<double> median = condense(column).median) {
            side.counts[column.metric] = *median;
        }
    }
    Profiles profiles = take_profiles({&measurement}, collector, {}, 0, runs);
    if (!profiles.sides.empty()) {
        side.profile = std::move(profiles.sides.front().profile);
    }
    Result unused;
    measurement.finish(unused);
}

bool SingleCase::adapt(Collector& collector, std::vector<Workload>& sides) {
    const bool samples = collector.options().profile.detail != ProfileDetail::none;
    if (!calibrate(collector.options(), sides, samples ? driver.traits.profiled_seconds : usual_seconds)) {
        return false;
    }
    counts_process_ = order.count && driver.traits.why_no_counters.empty();
    for (Workload& workload : sides) {
        Side& side = sides_[workload.key];
        if ((counts_process_ || samples) && !interrupted()) {
            TopdownDescent::with_every_node(collector, [&] { measure_start_up(collector, workload, side); });
        }
        workload = selecting(std::move(workload), order.count);
        workload.add_inspector([this, &side](RunInspection& run) { convert(run, side); });
    }
    return true;
}

// Where the report does not tell, the time that the process took does, well enough for a profile.
double SingleCase::net_iterations(const RunInspection& run, const CaseReport& report, const Side& side) const {
    if (report.iterations > 0) {
        return report.iterations - (report.iterations > side.iterations ? side.iterations : 0);
    }
    const Series& series = report.result.series.front();
    const Column* time =
        series.find(series.find(metrics::cpu_time) != nullptr ? metrics::cpu_time : metrics::wall_time);
    const double each = time != nullptr ? condense(*time).mean.value_or(0) : 0;
    const auto before = side.counts.find(metrics::cpu_time);
    const double spent = value_in_run(run, metrics::cpu_time) - (before != side.counts.end() ? before->second : 0);
    return each > 0 ? std::max(spent / each, 1.0) : 1;
}

void SingleCase::convert(RunInspection& run, Side& side) {
    const std::optional<CaseReport> report = take_own_report(run);
    if (!report) {
        return;
    }
    const double iterations = net_iterations(run, *report, side);
    // Only counted runs can be repeated. Those before them warm up, and those after them are profiled.
    if (run.repeat || !side.counted_iterations.empty()) {
        (run.repeat ? side.counted_iterations : side.profiled_iterations).push_back(iterations);
    }
    // A case that fixes its own count runs as often when asked for the least, so nothing can be taken out.
    const bool net = report->iterations > side.iterations;
    const bool has_counters = counts_process_ && report->iterations > 0;
    hides_iterations_ |= !has_counters;

    const Series& reported = report->result.series.front();
    RunReadings readings; // of two with one name, the first counts
    for (const Column& column : reported.columns) {
        if (column.metric == metrics::wall_time || column.metric == metrics::cpu_time ||
            column.metric == metrics::fastest_round) {
            readings.emplace_back(column.metric, reading_of_process(column, report->result.info(column.metric)));
        }
    }
    for (auto [metric, reading] : run.readings) {
        if (metric.ends_with(metrics::max_rss)) {
            readings.emplace_back(metric, reading);
        } else if (has_counters && describe_metric(metric).unit != units::seconds) {
            const auto before = side.counts.find(metric);
            if (net && reading.present() && before != side.counts.end()) {
                reading.raw = std::max(0.0, reading.raw - before->second * reading.multiplex());
            }
            reading.raw /= iterations;
            readings.emplace_back(metric, reading);
        }
    }
    for (const Column& column : reported.columns) {
        if (!is_always_measured(column.metric)) {
            readings.emplace_back(column.metric, reading_of_process(column, report->result.info(column.metric)));
        }
    }
    run.readings = std::move(readings);
}

void SingleCase::divide_profiles(Result& result) const {
    constexpr double fewest_iterations_to_tell = 10; // as a multiple of those that start-up has
    std::vector<std::pair<Series*, ProcessProfiles>> all;
    std::set<std::string> left_out; // on every side, so that they stay comparable
    for (Series& series : result.series) {
        if (series.profile.functions.empty()) {
            continue;
        }
        const Side& side = sides_.at(series.key);
        ProcessProfiles profiles{std::exchange(series.profile, {})};
        if (series.find(simulated_metrics.front().name) != nullptr) { // it has seen every run
            profiles.start_up = profiles.whole;
            profiles.first_run = side.runs;
            profiles.iterations = side.counted_iterations;
            profiles.start_up_runs = side.runs;
        } else {
            profiles.start_up = side.profile;
            profiles.iterations = side.profiled_iterations;
            profiles.start_up_runs = SIZE_MAX;
        }
        if (profiles.iterations.empty()) {
            continue;
        }
        if (side.iterations > 0 && profiles.iterations.front() == side.iterations) { // it fixes its own count
            profiles.start_up_runs = 0;
        } else if (profiles.iterations.front() >= fewest_iterations_to_tell * std::max(side.iterations, 1.0)) {
            left_out.merge(profiles.functions_of_start_up());
        }
        all.emplace_back(&series, std::move(profiles));
    }
    for (const auto& [series, profiles] : all) {
        series->profile = profiles.of_one_iteration(left_out);
    }
}

void SingleCase::conclude(Result& result) {
    describe_reported(result);
    divide_profiles(result);
    for (Series& series : result.series) {
        for (const Column& column : series.columns) {
            if (const auto info = result.metrics.find(std::string_view(column.metric)); info != result.metrics.end()) {
                info->second.per_iteration |=
                    !is_always_measured(column.metric) && !info->second.self_reported && column.metric != metrics::size;
            }
        }
        if (counts_process_) {
            series.details[iterations_detail] = std::to_string(order.count.value_or(0));
        }
    }
    const std::string& general = driver.traits.why_no_counters;
    const std::string own =
        "this case hides how many iterations it runs, as by warming up or reporting only aggregates";
    conclude_runs(result, !hides_iterations_ ? "" : general.empty() ? own : general);
}

} // namespace

std::unique_ptr<Adapter> single_case_adapter(HarnessDriver& driver, std::string_view harness, std::string unit) {
    return std::make_unique<SingleCase>(driver, harness, std::move(unit));
}

} // namespace pmubench
