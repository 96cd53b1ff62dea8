#pragma once

#include "analysis/base/descriptor.h"

#include <filesystem>

namespace pmubench {

// Where a night keeps its progress, beside the history. Having it is the right to run the night.
class NightFolder {
  public:
    // Throws while another night of this history runs for that class of machine, or measures on that host.
    // `host` is empty when nothing is measured here.
    NightFolder(const std::string& history, const std::string& machine, const std::string& host);

    // For the result of one measurement. The same key gives the same file after a crash.
    std::string file_for(const std::string& key) const;
    void discard_progress() const;

  private:
    std::filesystem::path folder_;
    Descriptor lock_;
};

} // namespace pmubench
