#pragma once

#include "collector/harness/adapter.h"

namespace pmubench {

// Measures commands as they are, and notes those that are harnesses.
class PlainRuns : public Adapter {
  public:
    bool adapt(Collector& collector, std::vector<Workload>& sides) override;
    void conclude(Result& result) override;

  private:
    std::pair<std::string, bool> last_program_; // and whether it looked like a harness
    std::string benchmark_;
};

// Whether the file holds the library or links to it.
bool looks_like_google_benchmark(const std::string& path);

} // namespace pmubench
