#pragma once

#include "collector/measure/measurement.h"

namespace pmubench {

// A way to measure the sides of one benchmark: as they are, under a simulator, or as one case of a harness. An adapter
// only changes what is run and how a run is read, so that hooks, repetitions and interleaving are the same for all.
class Adapter {
  public:
    virtual ~Adapter() = default;

    // Before the runs. False when there is nothing to measure.
    virtual bool adapt(Collector& collector, std::vector<Workload>& sides) = 0;
    // After them: adds what only the runs revealed to a result that holds this benchmark alone.
    virtual void conclude(Result& /*result*/) {}
};

} // namespace pmubench
