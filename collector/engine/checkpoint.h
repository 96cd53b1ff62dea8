#pragma once

#include "collector/engine/journal.h"
#include "collector/engine/planned_request.h"

namespace pmubench {

// What a run has finished so far. With an output file, that is kept beside it until the result is whole.
class Checkpoint {
  public:
    explicit Checkpoint(const PlannedRequest& request) : request_(request) {}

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

    const PlannedRequest& request_;
    std::string fingerprint_;
    Journal journal_;
};

// A run that is killed writes no result, so the file at its output is that of an earlier run. This says so.
void note_unfinished_run(const std::string& output, Result& earlier);

} // namespace pmubench
