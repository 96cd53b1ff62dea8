#pragma once

#include "analysis/base/temporary_folder.h"
#include "collector/measure/measurement.h"

namespace pmubench {

// Turns programs into workloads that run one case and give its figures per iteration.
class HarnessCase {
  public:
    HarnessCase(std::string name, bool fixes_iterations);

    // Finds one iteration count for all the sides, and what each costs before its first iteration.
    void prepare(Collector& collector, std::vector<Workload>& sides);
    bool skips_itself() const { return skips_itself_; } // on every side, by SkipWithMessage
    // Adds what only the runs revealed: the count, the case's own counters, and the doubts.
    void describe(Result& result) const;

  private:
    struct Report {
        Series series;
        double iterations = 0; // over all threads and repetitions; 0 when unknown
        double iterations_per_loop = 0;
    };
    struct StartUp {
        std::map<std::string, double> counts;
        double iterations = 0;
    };

    std::vector<std::string> command_of(const Workload& side, std::optional<std::uint64_t> iterations) const;
    std::optional<Report> take_report(std::string& failure);
    std::optional<std::uint64_t> calibrate(const std::vector<Workload>& sides);
    StartUp measure_start_up(Collector& collector, Workload side);
    void convert(RunInspection& run, const StartUp& start_up);

    std::string name_;
    bool fixes_iterations_;
    TemporaryFolder folder_;
    std::optional<std::uint64_t> iterations_;
    MetricTable own_metrics_;
    std::size_t skips_ = 0;
    bool skips_itself_ = false, left_out_counters_ = false;
};

} // namespace pmubench
