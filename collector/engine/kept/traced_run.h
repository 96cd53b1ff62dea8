#pragma once

#include "collector/measure/hooks.h"

#include <filesystem>
#include <set>

namespace pmubench {

// What glibc's loader did for a command and its children.
struct Loads {
    std::vector<std::string> programs;         // the first word of each that started
    std::set<std::filesystem::path> libraries; // in their real folders, under the names that they were found by
    std::set<std::string> asked_by_path;       // names for which the loader searches no folder

    // Adds a log that LD_DEBUG=files wrote for a process in this folder.
    void read(std::string_view log, const std::filesystem::path& folder);
};

// One unmeasured run, with its hooks. What the set-up made stays until this is destroyed.
class TracedRun {
  public:
    TracedRun(Workload workload, const MeasureOptions& options);
    TracedRun(const TracedRun&) = delete;
    TracedRun& operator=(const TracedRun&) = delete;
    ~TracedRun();

    bool has_run() const { return has_run_; }
    const Loads& loads() const { return loads_; }

  private:
    Workload workload_;
    Hooks hooks_;
    Loads loads_;
    bool has_run_ = false;
};

// With the links among its folders resolved, but not the file itself.
std::filesystem::path in_real_folder(const std::filesystem::path& file);
bool is_system_library(const std::filesystem::path& file);

} // namespace pmubench
