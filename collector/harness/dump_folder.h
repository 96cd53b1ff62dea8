#pragma once

#include "analysis/base/descriptor.h"
#include "analysis/base/temporary_folder.h"

#include <thread>
#include <vector>

namespace pmubench {

// Where callgrind writes PID.out at the end of a process, and PID.out.N on the way. It numbers those anew after an
// exec, so a thread moves each aside as soon as it is closed, long before Valgrind has started the next program.
class DumpFolder {
  public:
    struct Kept {
        std::vector<std::string> paths; // in the order of their writing
        bool lost_some = false;
    };

    DumpFolder();
    ~DumpFolder() { stop(); }

    std::string last_dump_of(const std::string& process) const { return folder_ / (process + ".out"); }
    std::string name_pattern() const; // for --callgrind-out-file
    void start();                     // before a run: empties the folder
    Kept stop();

  private:
    void keep_closed_dumps();

    TemporaryFolder folder_;
    Descriptor events_, stop_signal_;
    std::thread keeper_;
    Kept kept_;
};

} // namespace pmubench
