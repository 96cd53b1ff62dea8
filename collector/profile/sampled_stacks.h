#pragma once

#include "analysis/model/call_stacks_builder.h"
#include "collector/profile/symbolizer.h"

namespace pmubench {

// The functions under which a noticeable part of a run's cost lies, with that part as their hits.
Sites costly_callers(const Tally& tally, Symbolizer& symbolizer);

// The stacks of the sampled runs of one command, by the names of their functions.
class SampledStacks {
  public:
    struct Metric {
        std::string name;
        std::size_t event = 0;
        std::vector<double> scales; // by run: from a sum of periods to the metric's unit
        double sample_weight = 0;
    };

    // The more paths earlier runs have left, the further the tally's stacks are merged.
    void add_run(Tally& tally, Symbolizer& symbolizer);
    // Only as many runs are kept as the metrics have scales.
    CallStacks finish(const std::vector<Metric>& metrics) &&;

  private:
    struct Cost {
        std::uint32_t event = 0, node = 0;
        double events = 0;
    };
    CallStacksBuilder builder_;
    std::vector<std::vector<Cost>> runs_;
    std::vector<std::map<std::size_t, double>> merge_variances_; // by run
};

} // namespace pmubench
