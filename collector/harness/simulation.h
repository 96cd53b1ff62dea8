#pragma once

#include "analysis/base/temporary_folder.h"
#include "collector/harness/adapter.h"

namespace pmubench {

// Counts from Valgrind's cachegrind, which need no PMU and repeat exactly.
class Simulation : public Adapter {
  public:
    // Throws when valgrind is not installed.
    Simulation();

    // Runs the workloads under cachegrind, whose counts take the place of every real counter.
    bool adapt(Collector& collector, std::vector<Workload>& sides) override;
    // Notes what makes the counts of the series just measured doubtful.
    void conclude(Result& result) override;

    static std::vector<std::string> metric_names();
    // Makes the simulated metrics the gated ones, in place of times. Misses are too rare in one iteration of a harness.
    static void describe(Result& result, bool gate_misses);

  private:
    void collect(RunInspection& run, const std::string& benchmark, const std::string& command);

    std::string valgrind_;
    TemporaryFolder folder_;
    std::vector<Note> notes_;
};

// The totals of one file that cachegrind wrote, by its event names; none when the file is incomplete.
std::map<std::string, double> parse_cachegrind_totals(std::string_view text);

} // namespace pmubench
