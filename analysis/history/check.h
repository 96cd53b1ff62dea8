#pragma once

#include "analysis/history/timeline.h"

namespace pmubench {

// --define and --include.
struct HistoryView {
    std::vector<Definition> definitions;
    std::vector<std::string> includes;
};

// Judges results by the history of their machines. The comparison owns all that its rows point into.
class HistoryCheck {
  public:
    // With `several_machines`, rows and notes say which one they concern.
    HistoryCheck(const GateOptions& gate, const HistoryView& view, bool several_machines)
        : gate_(gate), view_(view), several_machines_(several_machines) {}

    void judge_newest(const Timeline& timeline);
    // As if the result followed the newest night.
    void judge_candidate(const Timeline& timeline, Result candidate);
    Comparison finish() &&;

  private:
    void judge(const Timeline& stored, std::size_t end, Result measured);
    void add_culprits(const Comparison& part, const std::string& machine);

    const GateOptions& gate_;
    const HistoryView& view_;
    bool several_machines_;
    bool only_first_nights_ = true;
    Comparison comparison_{.baseline_name = "history", .candidate_name = "candidate"};
};

} // namespace pmubench
