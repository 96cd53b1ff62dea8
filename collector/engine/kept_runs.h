#pragma once

#include "analysis/base/temporary_folder.h"
#include "collector/engine/build.h"
#include "collector/engine/planned_request.h"
#include "collector/engine/remeasure.h"

#include <memory>

namespace pmubench {

// For --keep: copies the program of a job that has just been measured, and records it in the job's result.
void keep_program(const PlannedRequest& request, const BuiltJob& built, Result& result);

// For --remeasure: sees to it that a job's first side runs the old code.
class OldCode {
  public:
    explicit OldCode(const PlannedRequest& request) : request_(request), baseline_(request, request.plan) {}

    // Has both sides run copies, the baseline those that were kept; or checks the baseline's checkout. A baseline that
    // lacks the benchmark is left out. Throws when the old program would run new code. The copies last until the next.
    std::vector<Note> put_in_place(const SuiteJob& planned, BuiltJob& built);

  private:
    void check_checkout(const SuiteJob& planned, const BuiltJob& built) const;
    void mirror_sides(const KeptProgram& old, const KeptProgram& fresh, SuiteJob& job);
    BuildOutcome recorded_build(const SuiteJob& planned) const;

    const PlannedRequest& request_;
    KeptBaseline baseline_;
    std::unique_ptr<TemporaryFolder> copies_;
    std::function<void(const Workload&)> check_old_side_;
};

} // namespace pmubench
