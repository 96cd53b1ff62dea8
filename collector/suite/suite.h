#pragma once

#include "collector/measurement.h"
#include "collector/suite/extract.h"
#include "collector/suite/sweep.h"

namespace pmubench {

// Unless `none` is stated, a program that looks like a harness gets a note.
enum class Harness : std::uint8_t { unstated, none, google_benchmark };
Harness parse_harness(const std::string& name);

// A benchmark under one variant.
struct SuiteSide {
    Workload workload;
    std::string build;
    std::optional<double> build_timeout;
    std::optional<std::string> expected_output;
    std::string expected_output_file;

    // These are used up when the placeholders are filled.
    Labels variables;
    std::string variant_directory; // stands before the workload's
    std::string input;             // from the suite's folder, in place of the workload's
};

struct SuiteBenchmark {
    std::vector<SuiteSide> sides; // the baseline first
    std::vector<SweepParameter> parameters;
    std::vector<Extraction> extractions;
    Harness harness = Harness::unstated;
};

// What to measure, from a suite file or from the command line, with its placeholders not yet filled.
struct Suite {
    std::string path;      // empty for the command line
    bool by_shell = false; // the last word of each command is a script for the shell
    bool named = false;    // with --name, and not after a command whose placeholders should stay
    std::vector<SuiteBenchmark> benchmarks;
    Design design;
    std::vector<Note> notes;
};

} // namespace pmubench
