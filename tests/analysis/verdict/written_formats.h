#pragma once

#include <string>
#include <vector>

// Small writers of every format that pmubench reads, so that one set of runs can be damaged and tried in each.
namespace pmubench::test {

struct WrittenRun {
    double milliseconds = 0;
    bool failed = false;
};

struct WrittenBenchmark {
    std::string name;
    std::vector<WrittenRun> runs;
};

struct WrittenSide {
    std::vector<WrittenBenchmark> benchmarks;
    bool in_seconds = false; // the same numbers under a larger unit, where a format states one
};

struct WrittenFormat {
    std::string name;
    std::string (*write)(const WrittenSide&);
    bool many_benchmarks = true, many_runs = true, failures = true, units = false;
    // Set for a format that holds both sides in one file.
    std::string (*write_both)(const WrittenSide& baseline, const WrittenSide& candidate) = nullptr;
};

// Throws for a name that has no writer, so that a new reader is not left out.
WrittenFormat written_format(const std::string& name);

} // namespace pmubench::test
