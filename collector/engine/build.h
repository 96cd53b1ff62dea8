#pragma once

#include "collector/engine/plan.h"
#include "collector/engine/products.h"
#include "collector/spawn/run_process.h"

namespace pmubench {

struct BuildOutcome {
    double seconds = 0;
    std::optional<Failure> failure;
    std::vector<std::pair<std::string, Reading>> extracted;

    static BuildOutcome of(const ProcessResult& result, const SuiteBenchmark& benchmark);
    // Adds `compile-status`, `compile-time` and what was extracted.
    void record(Series& series, bool expect_failure) const;
};

struct BuiltJob {
    SuiteJob job;
    std::vector<BuildOutcome> builds; // one for each side; none when the benchmark has no build step
};

bool reads_build_output(const SuiteBenchmark& benchmark);
Process build_process(const SuiteSide& side, const SuiteBenchmark& benchmark, bool show_output);

// Runs the build steps in the user's own folders. Points of a sweep that follow each other with the same builds share
// them.
class SuiteBuilder {
  public:
    explicit SuiteBuilder(bool show_output) : show_output_(show_output) {}

    // One outcome for each side; none when the benchmark has no build step.
    const std::vector<BuildOutcome>& build(const SuiteJob& job);

  private:
    struct Step {
        std::string script, directory;
        Labels environment;
        bool operator==(const Step&) const = default;
    };
    BuildOutcome run(const SuiteSide& side, const SuiteBenchmark& benchmark) const;
    std::vector<Products> run_each(const SuiteJob& job);
    void fail_shared_products(const SuiteJob& job, const std::vector<Products>& products);

    bool show_output_;
    const SuiteBenchmark* benchmark_ = nullptr;
    std::vector<Step> steps_;
    std::vector<BuildOutcome> outcomes_;
};

} // namespace pmubench
