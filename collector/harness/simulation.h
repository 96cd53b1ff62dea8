#pragma once

#include "analysis/base/temporary_folder.h"
#include "collector/harness/adapter.h"
#include "collector/harness/valgrind_output.h"

namespace pmubench {

// Counts from Valgrind's cachegrind, which need no PMU and repeat exactly.
//
// Cachegrind is right only for a program that runs from its start to its end in one process: it forgets its counts at
// an exec, and a fork copies them. Callgrind counts those other parts, in a second execution. It cannot replace
// cachegrind, since it counts branches differently, by 30% in gzip, and takes twice as long. For a profile it does,
// so that the parts and the whole come from one execution.
class Simulation : public Adapter {
  public:
    // Throws when valgrind is not installed.
    explicit Simulation(ProfileDetail detail = ProfileDetail::none);
    ~Simulation() override;

    // Runs the workloads under cachegrind, whose counts take the place of every real counter.
    bool adapt(Collector& collector, std::vector<Workload>& sides) override;
    // Notes what makes the counts of the series just measured doubtful, and gives them their profiles.
    void conclude(Result& result) override;

    static std::vector<std::string> metric_names();
    // Makes the simulated metrics the gated ones, in place of times. Misses are too rare in one iteration of a harness.
    static void describe(Result& result, bool gate_misses, bool profiles);

  private:
    struct Profiling;
    std::vector<std::string> profiling_words() const;
    void collect_profile(RunInspection& run, const SeriesKey& key);
    void attach_profiles(Result& result) const;
    std::vector<std::string> valgrind_words(std::vector<std::string> of_tool) const;
    void collect(RunInspection& run, const Labels& environment);
    void add_partial_programs(RunInspection& run, const Labels& environment, SimulatedCounts& counts,
                              ProcessWatch::Census census);

    std::string valgrind_;
    TemporaryFolder folder_;
    ProcessWatch watch_{folder_.path()};
    std::unique_ptr<Profiling> profiling_; // null without a profile
};

} // namespace pmubench
