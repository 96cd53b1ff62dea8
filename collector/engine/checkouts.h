#pragma once

#include "collector/engine/build.h"
#include "collector/engine/checkout/checkout.h"
#include "collector/engine/inputs.h"
#include "collector/engine/planned_request.h"
#include "collector/engine/relink/relinker.h"

#include <deque>

namespace pmubench {

// For a request with sources: a checkout for each side, in which its jobs are built and run.
class Checkouts {
  public:
    // On a cluster, each node has checkouts of its own.
    Checkouts(const PlannedRequest& request, const std::string& node);

    // The job as it runs there, built and with its inputs. A baseline that lacks the benchmark is left out.
    BuiltJob build(const SuiteJob& planned);
    // Each side of the job that was built last; none if nothing builds it.
    std::vector<BuiltTree> trees(const SuiteJob& planned) const;
    // Explains the failures of the job that was built last. A baseline's is none if the benchmark is new.
    void explain(const SuiteJob& planned, Result& result) const;

  private:
    SuiteSide side_in_checkout(const SuiteJob& job, std::size_t index) const;
    ProcessResult build_side(const SuiteJob& job, std::size_t index);
    bool add_inputs(std::size_t index, const UntrackedInputs::Paths& paths);
    bool lacks_its_files(const SuiteJob& job) const;
    std::string built_namesake(const SuiteJob& planned) const;
    const SuiteJob* builder_of(const SuiteJob& job) const;

    const PlannedRequest& request_;
    SuitePlan whole_plan_; // with the benchmarks that are not included
    UntrackedInputs inputs_;
    std::deque<Checkout> checkouts_;
    std::vector<std::pair<std::string, ProcessResult>> last_builds_; // of each side, by step
    std::optional<Suite> baseline_suite_;                            // its own version of the suite file
    bool is_new_ = false, is_left_out_ = false;
};

} // namespace pmubench
