#pragma once

#include "collector/engine/bisect/bisect.h"
#include "collector/engine/nightly/night_folder.h"

namespace pmubench {

// The request of `ab --against` as a night makes it: with that revision on both sides, to be replaced by each
// reference. Outside a repository, it measures one side where it stands.
Request request_for_night(Request paired, const std::string& revision);

// For --dry-run.
std::string describe_night(const std::string& history, const Request& request);

// One night of a lab. While it exists, no other can run.
class LabNight {
  public:
    LabNight(std::string history, const Request& request, const BisectListener& listener);

    // Measures the night and stores it, in one transaction. False after an interrupt, which stores nothing.
    bool measure();
    // Goes on with every search that is unfinished. No measurement begins after that many seconds.
    void search(double seconds) const;
    // As `history check` has it, and with the functions of tonight's profiles.
    Comparison report() const;

    const std::string& unsaved() const { return unsaved_; } // why the request's output could not be written

  private:
    std::string history_;
    PlannedRequest request_;
    BisectListener listener_;
    std::string expected_machine_; // empty where only Slurm knows it
    NightFolder folder_;
    std::vector<std::string> machines_; // that measured tonight
    Comparison profiles_;
    std::string unsaved_;
};

} // namespace pmubench
