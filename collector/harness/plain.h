#pragma once

#include "collector/harness/adapter.h"

namespace pmubench {

// What a program's file tells of the harness in it.
struct ProgramSigns {
    bool google_benchmark = false;
    bool may_be_other = false; // it holds a library that runs tests as well as benchmarks
};
ProgramSigns signs_in_program(const std::string& path, bool look_for_others = true);

// Measures commands as they are, and notes those that are harnesses which choose their own number of iterations.
class PlainRuns : public Adapter {
  public:
    bool adapt(Collector& collector, std::vector<Workload>& sides) override;

  private:
    std::map<std::string, ProgramSigns> programs_; // each is searched once, however many benchmarks run it
};

} // namespace pmubench
