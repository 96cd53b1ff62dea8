#pragma once

#include "collector/engine/journal.h"
#include "collector/engine/request.h"

namespace pmubench {

// What a run has finished so far. With an output file, that is kept beside it until the result is whole.
class Checkpoint {
  public:
    // Throws when there is nothing that `resume` could take up.
    Checkpoint(const SuiteRequest& request, std::string output, bool resume);

    bool is_saved() const { return !output_.empty(); }
    bool resumes() const { return resume_; }
    const std::string& output() const { return output_; } // empty unless it is saved
    const std::string& fingerprint();
    static std::string journal_beside(const std::string& output) { return output + ".journal"; }

    // The whole result of the run to be resumed, if that had nothing left to do.
    std::optional<Result> finished_earlier();
    // Unless it resumes, this discards what an earlier run had finished.
    void open();
    Journal& journal() { return journal_; }
    // The journal's entries as one result, in the order of the plan; `blank` when there are none.
    Result take_result(const Result& blank, bool complete);

  private:
    void add_notes(Result& result) const;

    const SuiteRequest& request_;
    std::string output_, fingerprint_;
    bool resume_;
    Journal journal_;
};

} // namespace pmubench
