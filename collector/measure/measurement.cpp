#include "collector/measure/measurement.h"

#include "collector/measure/measurement_runs.h"
#include "collector/measure/profiler.h"

#include <fmt/core.h>

#include <algorithm>

namespace pmubench {
namespace {

constexpr std::size_t default_run_count = 10;
constexpr std::size_t least_runs_within_budget = 3;
} // namespace

Measurement::Measurement(Collector& collector, Workload workload)
    : runs_(std::make_unique<Runs>(*collector.shared_, std::move(workload))) {}

Measurement::~Measurement() = default;

bool Measurement::start() {
    return runs_->start();
}

bool Measurement::is_set_up() const {
    return runs_->is_set_up;
}

bool Measurement::run_once() {
    const std::size_t before = runs_->log.runs();
    const bool succeeded = runs_->run_one();
    if (runs_->log.runs() > before) {
        runs_->log.series().order.push_back(runs_->shared.interleaved_runs++);
    }
    return succeeded;
}

void Measurement::run_all(const ProgressListener& progress) {
    Runs& runs = *runs_;
    const MeasureOptions& options = runs.shared.options;
    const std::size_t rotation = runs.log.series().rotation;
    const std::size_t total = options.runs.value_or((default_run_count + rotation - 1) / rotation * rotation);
    while (runs.log.runs() < total && runs.can_go_on()) {
        const std::size_t done = runs.log.runs();
        const double budget_left = options.max_time - runs.warmup_seconds - runs.run_seconds;
        if (!options.runs && done >= least_runs_within_budget && runs.seconds_per_run() > budget_left) {
            runs.log.note("time-budget",
                          fmt::format("{} of {} runs fitted into {:g} s; raise --max-time, or set --runs", done, total,
                                      options.max_time),
                          true);
            break;
        }
        if (progress) {
            const double needed = runs.seconds_per_run() * static_cast<double>(total - done);
            const double least =
                runs.seconds_per_run() * (double{least_runs_within_budget} - static_cast<double>(done));
            progress({runs.workload.key.title(), done, total,
                      options.runs ? needed : std::min(needed, std::max(least, budget_left))});
        }
        if (const std::size_t count = std::min(runs.batch_size(), total - done); count > 1) {
            runs.run_batch(count);
        } else {
            runs.run_one();
        }
    }
}

bool Measurement::run_observed(Observer& observer) {
    Readings ignored;
    const Runs::Attempt attempt =
        runs_->execute(Layout(runs_->shared.table, {}), "the profiled run", ignored, &observer);
    if (attempt && attempt->failure) {
        runs_->log.add_failure(*attempt->failure);
    }
    return !attempt;
}

bool Measurement::can_go_on() const {
    return runs_->can_go_on();
}

double Measurement::seconds_per_run() const {
    return runs_->seconds_per_run();
}

const Workload& Measurement::workload() const {
    return runs_->workload;
}

const Series& Measurement::series() const {
    return runs_->log.series();
}

void Measurement::finish(Result& result) {
    Runs& runs = *runs_;
    if (runs.is_set_up) {
        if (const Runs::Attempt attempt = runs.run_hook("cleanup", runs.workload.cleanup, true);
            attempt && attempt->failure) {
            runs.log.add_failure(*attempt->failure);
        }
    }
    runs.log.note_servers(runs.hooks.stop());
    runs.log.move_into(result);
}

void measure(Collector& collector, Workload workload, Result& result, const ProgressListener& progress) {
    if (progress) {
        progress({.title = workload.key.title()});
    }
    Measurement measurement(collector, std::move(workload));
    if (measurement.start()) {
        measurement.run_all(progress);
    }
    Profiles profiles = take_profiles({&measurement}, collector, progress);
    measurement.finish(result);
    profiles.move_to(result);
}

} // namespace pmubench
