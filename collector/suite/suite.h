#pragma once

#include "collector/harness/harness.h"
#include "collector/suite/extraction.h"
#include "collector/suite/sweep.h"

namespace pmubench {

// A benchmark under one variant.
struct SuiteSide {
    Workload workload;
    std::size_t wrap_words = 0;       // at the start of its command
    std::vector<std::string> startup; // the command without its work, and without the wrap
    std::string build;
    Labels build_environment; // the workload's, without the variant's run-env
    std::optional<double> build_timeout;
    std::optional<std::string> expected_output;
    std::string expected_output_file;

    // These are used up when the placeholders are filled.
    Labels variables;
    std::string variant_directory; // stands before the workload's
    std::string input;             // from the suite's folder, in place of the workload's
};

enum class TemplateKind : std::uint8_t { plain, shell };
// Each text that may hold placeholders. With `by_shell`, the last word of the command is a script.
void for_each_template(SuiteSide& side, bool by_shell, const std::function<void(std::string&, TemplateKind)>& visit);

// Variants and sweeps multiply what a small file holds. This refuses a suite before it has filled the memory.
class SuiteSize {
  public:
    void add_sides(std::size_t count);
    void add_text(std::string_view text);
    void add_labels(const Labels& labels);
    // All that a side holds but its templates.
    void add_names(const SuiteSide& side);

  private:
    std::size_t sides_ = 0, bytes_ = 0;
};

struct SuiteBenchmark {
    std::vector<SuiteSide> sides; // the baseline first
    std::vector<SweepParameter> parameters;
    std::vector<Extraction> extractions;
    Harness harness{};
};

// What to measure, from a suite file or from the command line, with its placeholders not yet filled.
struct Suite {
    std::string path;      // empty for the command line
    bool by_shell = false; // the last word of each command is a script for the shell
    bool named = false;    // with --name, and not after a command whose placeholders should stay
    std::vector<SuiteBenchmark> benchmarks;
    Design design;
    std::vector<Note> notes;

    bool has_harness() const;
    MetricTable own_metrics() const; // those of its builds and its patterns
    // Whether a harness's case is called BENCHMARK/CASE, rather than CASE.
    bool names_cases() const { return named || !path.empty(); }
};

} // namespace pmubench
