#pragma once

#include "collector/engine/kept/kept_program.h"
#include "collector/engine/request.h"

namespace pmubench {

// Keys of Context::details.
inline constexpr const char* clean_commit_detail =
    "clean-commit"; // HEAD, where the working tree did not differ from it
inline constexpr const char* uncommitted_detail = "uncommitted";

// Settles the request's commit, and has its result say whether the working tree was just that.
void record_working_tree(Request& request);
// Why the result's commit may not be the code that it measured; empty when it is.
std::string doubt_about_commit(const Result& result);

// Chooses what stands for the baseline in a request with a paired suite: its kept programs, or else a build of its
// commit. Throws when neither can be trusted to be the old code.
void plan_remeasuring(Request& request);

// The kept programs of a request's baseline, matched with its jobs.
class KeptBaseline {
  public:
    KeptBaseline(const Request& request, const SuitePlan& plan);

    // Null for a benchmark that the baseline has no record of.
    const KeptProgram* of(const SuiteJob& job) const;
    const Series* series_of(const SuiteJob& job) const;
    // Whether the old program runs as it was recorded, and not as the job says.
    bool has_own_command() const { return request_.suite.path.empty(); }
    const std::map<std::string, KeptProgram>& all() const { return programs_; }
    std::string title_of(const SuiteJob& job) const;

  private:
    const Request& request_;
    std::map<std::string, KeptProgram> programs_;
    std::map<std::string, const Series*> series_;
    bool is_single_; // one command on each side, which need not have the same name
};

} // namespace pmubench
