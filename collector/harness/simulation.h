#pragma once

#include "analysis/base/temporary_folder.h"
#include "collector/harness/adapter.h"
#include "collector/harness/valgrind_output.h"

namespace pmubench {

// Counts from Valgrind's cachegrind, which need no PMU and repeat exactly.
//
// Cachegrind is right only for a program that runs from its start to its end in one process: it forgets its counts at
// an exec, and a fork copies them. Callgrind counts those other parts, in a second execution. It cannot replace
// cachegrind, since it counts branches differently, by 30% in gzip, and takes twice as long.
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
    std::vector<std::string> valgrind_words(std::vector<std::string> of_tool) const;
    void collect(RunInspection& run, const Labels& environment);
    void add_partial_programs(RunInspection& run, const Labels& environment, SimulatedCounts& counts,
                              ProcessWatch::Census census);

    std::string valgrind_;
    TemporaryFolder folder_;
    ProcessWatch watch_{folder_.path()};
};

} // namespace pmubench
