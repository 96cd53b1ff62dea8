#pragma once

#include "collector/engine/plan.h"

namespace pmubench {

// One benchmark, for `run` or `ab` to measure into the result.
struct SidesToMeasure {
    Collector& collector;
    std::vector<Workload> workloads; // without those that could not be built
    Result& result;
    ProgressListener progress;
    std::size_t benchmark_count = 1; // in the whole suite, as far as is known
};
using MeasureSides = std::function<void(SidesToMeasure&)>;

// A suite, and how it is to be measured.
struct SuiteRequest {
    const Suite& suite;
    SuitePlan plan;
    MeasureOptions options;
    std::vector<ThresholdRule> thresholds;
    std::string commit;  // the one that the user named, or else git's HEAD
    std::string machine; // empty unless the user named it
    bool simulate = false;
    std::string settings; // the user's options that bear on what is measured, as text
    MeasureSides measure;
    ProgressListener progress;

    // Throws for options that do not go together.
    void check() const;
    // `options`, with what the suite and the simulation add.
    MeasureOptions collector_options() const;
    Result blank_result(const Collector& collector) const;
    // Of everything that makes two runs' benchmarks unfit to stand in one result.
    std::string fingerprint() const;
};

} // namespace pmubench
