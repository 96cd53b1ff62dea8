#pragma once

#include "analysis/io/result_file.h"
#include "collector/system/cpu_set.h"
#include "collector/system/shell_words.h"
#include "tests/support/support.h"

#include <algorithm>

namespace pmubench::test {

class RunTest : public testing::Test {
  protected:
    // `pmubench run --format json`, with the rest as a shell would read it.
    Finished run(const std::string& rest) const { return sandbox.shell("pmubench run --format json " + rest); }

    Result saved(const std::string& name) const { return parse_result(sandbox.read(name), name); }

    // An ordinary user's events gain ":u".
    static const Json& faults(const Json& report) { return report.row("page-faults"); }

    // Shell text that sets $n to the number of this execution, from 1.
    static std::string count_executions() { return "echo >> executions; n=$(wc -l < executions); "; }

    // Of the processes whose numbers the command wrote to the file "pids", those that still run.
    std::string survivors() const {
        EXPECT_FALSE(sandbox.read("pids").empty());
        return sandbox.shell(R"(for p in $(cat pids); do grep -s '^State:\s*[^Z[:space:]]' /proc/$p/status; done)").out;
    }

    Sandbox sandbox;
};

} // namespace pmubench::test
