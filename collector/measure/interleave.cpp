#include "collector/measure/interleave.h"

#include "analysis/derive/derive.h"
#include "analysis/verdict/compare.h"
#include "analysis/verdict/saved_gate.h"
#include "collector/measure/profiler.h"
#include "collector/system/shuffle.h"

#include <algorithm>
#include <chrono>
#include <fmt/core.h>
#include <numeric>
#include <random>

namespace pmubench {
namespace {

constexpr std::size_t least_pairs_in_budget = 3;

class InterleavedRuns {
  public:
    InterleavedRuns(Collector& collector, const Interleaving& plan, Result& result)
        : collector_(collector), options_(collector.options()), plan_(plan), result_(result), random_(plan.seed) {}

    void start(std::vector<Workload> workloads);
    void run();
    void profile();
    void finish();

  private:
    struct Side {
        std::unique_ptr<Measurement> measurement;
        bool active = false;
        bool compared = false; // a candidate, not the baseline nor a measurement of start-up
    };

    void run_round();
    bool has_comparison() const;
    bool is_over();
    bool is_settled(bool only_if_exact) const;
    double seconds_per_round() const;
    std::size_t rounds_in_budget() const;
    void show_progress() const;

    Collector& collector_;
    const MeasureOptions& options_;
    const Interleaving& plan_;
    Result& result_;
    std::mt19937_64 random_;
    std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
    std::vector<Side> sides_;
    Profiles profiles_;
    std::size_t rotation_ = 1; // rounds in one pair of observations
    std::size_t rounds_ = 0;
};

void InterleavedRuns::start(std::vector<Workload> workloads) {
    for (Workload& workload : workloads) {
        const bool compared = !sides_.empty() && !workload.key.labels.contains(labels::startup);
        Side& side = sides_.emplace_back(Side{std::make_unique<Measurement>(collector_, std::move(workload))});
        side.compared = compared;
        side.active = side.measurement->start();
        rotation_ = std::lcm(rotation_, side.measurement->series().rotation);
        if (interrupted() || !sides_.front().measurement->is_set_up()) { // the first may set up for all
            return;
        }
    }
    if (plan_.forecast && has_comparison()) {
        const std::size_t most = options_.runs.value_or(std::min(rounds_in_budget(), paired_looks.back() * rotation_));
        plan_.forecast(
            {options_.runs.value_or(std::min(most, paired_looks.front() * rotation_)), most, seconds_per_round()});
    }
}

// One round is run even when a side has failed its warm-up, to learn whether the others pass.
void InterleavedRuns::run() {
    do {
        show_progress();
        run_round();
    } while (!interrupted() && has_comparison() && !is_over());
}

void InterleavedRuns::profile() {
    std::vector<Measurement*> profiled;
    for (const Side& side : sides_) {
        if (profiled.empty() || (side.compared && side.measurement->series().failures.empty())) {
            profiled.push_back(side.measurement.get());
        }
    }
    if (profiled.size() > 1) {
        profiles_ = take_profiles(profiled, collector_, plan_.progress, random_());
    }
}

void InterleavedRuns::finish() {
    for (Side& side : sides_) {
        side.measurement->finish(result_);
    }
    profiles_.move_to(result_);
}

void InterleavedRuns::run_round() {
    std::vector<Side*> order;
    for (Side& side : sides_) {
        if (side.active) {
            order.push_back(&side);
        }
    }
    shuffle_repeatably(order, random_);
    for (Side* side : order) {
        const bool passed = !interrupted() && side->measurement->run_once();
        if (!passed && interrupted()) {
            return;
        }
        // One failure settles the verdict, so only a fixed number of runs goes on after it.
        side->active = side->measurement->can_go_on() && (passed || options_.runs);
    }
    ++rounds_;
}

bool InterleavedRuns::has_comparison() const {
    return sides_.front().active &&
           std::ranges::any_of(sides_, [](const Side& side) { return side.active && side.compared; });
}

bool InterleavedRuns::is_over() {
    if (options_.runs) {
        return rounds_ >= *options_.runs;
    }
    if (rounds_ % rotation_ != 0) {
        return false;
    }
    const std::size_t pairs = rounds_ / rotation_;
    const bool is_look = std::ranges::count(paired_looks, pairs) != 0;
    if (pairs >= paired_looks.back() || ((is_look || pairs == 1) && is_settled(!is_look))) {
        return true;
    }
    if (rounds_ < rounds_in_budget()) {
        return false;
    }
    result_.notes.push_back(
        {.code = "time-budget",
         .message = fmt::format("--max-time {} ended the runs after {} pairs", options_.max_time, pairs),
         .benchmark = sides_.front().measurement->series().key.benchmark,
         .advisory = true});
    return true;
}

bool InterleavedRuns::is_settled(bool only_if_exact) const {
    Result so_far{.design = result_.design, .metrics = result_.metrics, .thresholds = result_.thresholds};
    for (const Side& side : sides_) {
        if (side.active) {
            so_far.series.push_back(side.measurement->series());
        }
    }
    derive(so_far, plan_.definitions);
    GateOptions gate = plan_.gate;
    gate.selection.clear();
    const Comparison comparison = look_at_variants(so_far, gate, {plan_.comparisons, false});
    bool any = false;
    for (const ComparisonRow& row : comparison.rows) {
        // With nothing gated, an overhead is still measured until its main factor is clear.
        const bool awaited = row.gated || (comparison.overhead && so_far.info(row.metric).gated);
        if (awaited && row.difference) {
            any = true;
            if (only_if_exact ? !so_far.info(row.metric).exact : may_yet_settle(row)) {
                return false;
            }
        }
    }
    return any || !only_if_exact;
}

double InterleavedRuns::seconds_per_round() const {
    double seconds = 0;
    for (const Side& side : sides_) {
        seconds += side.active ? side.measurement->seconds_per_run() : 0;
    }
    return seconds;
}

std::size_t InterleavedRuns::rounds_in_budget() const {
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began_;
    const double per_pair = std::max(seconds_per_round(), 1e-6) * static_cast<double>(rotation_);
    const double more_pairs = std::clamp((options_.max_time - spent.count()) / per_pair, 0.0, 1e6);
    return std::max(rounds_ + static_cast<std::size_t>(more_pairs) * rotation_, least_pairs_in_budget * rotation_);
}

// Towards the next look, which is as far as can be told.
void InterleavedRuns::show_progress() const {
    if (!plan_.progress) {
        return;
    }
    const std::size_t next_look =
        *std::ranges::upper_bound(paired_looks, std::min(rounds_ / rotation_, paired_looks.back() - 1));
    const std::size_t total =
        options_.runs.value_or(std::max(std::min(next_look * rotation_, rounds_in_budget()), rounds_ + 1));
    plan_.progress({sides_.front().measurement->series().key.benchmark, rounds_, total,
                    seconds_per_round() * static_cast<double>(total - rounds_)});
}

} // namespace

void measure_interleaved(Collector& collector, std::vector<Workload> workloads, const Interleaving& plan,
                         Result& result) {
    result.design.settings[design_settings::seed] = std::to_string(plan.seed);
    result.design.settings[design_settings::comparisons] = std::to_string(plan.comparisons);
    save_gate(result.design, plan.gate);
    InterleavedRuns runs(collector, plan, result);
    runs.start(std::move(workloads));
    try {
        runs.run();
        runs.profile();
    } catch (const Error&) {
        runs.finish(); // the clean-up must still run
        throw;
    }
    runs.finish();
}

} // namespace pmubench
