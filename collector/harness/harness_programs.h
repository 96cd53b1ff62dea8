#pragma once

#include "collector/measure/measurement.h"

namespace pmubench {

// The Google Benchmark programs of one benchmark's sides, each set up once for all its cases.
class HarnessPrograms {
  public:
    // Runs its set-up, and asks it for its cases.
    void add(Collector& collector, const Workload& workload);

    const std::vector<std::string>& cases() const { return cases_; } // of any program, in the order of their listing
    const std::vector<std::size_t>& holders_of(const std::string& name) const { return holders_.at(name); }
    bool fix_iterations() const { return fix_iterations_; } // every library is 1.8 or later

    // Runs the clean-ups. The programs get a state of their own only when one of them failed outside its cases.
    void finish(Result& result);

  private:
    struct Program {
        Workload workload;
        std::unique_ptr<Measurement> hooks; // of an idle command; it keeps alive what the set-up started
        std::optional<Failure> failure;
    };
    std::vector<Program> programs_;
    std::vector<std::string> cases_;
    std::map<std::string, std::vector<std::size_t>> holders_;
    bool fix_iterations_ = true;
};

// Whether the file holds the library or links to it.
bool looks_like_google_benchmark(const std::string& path);

} // namespace pmubench
