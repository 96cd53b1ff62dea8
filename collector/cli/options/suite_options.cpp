#include "collector/cli/options/suite_options.h"

#include "analysis/io/config.h"
#include "collector/suite/suite_file.h"
#include "collector/system/shell_words.h"

#include <fmt/core.h>

#include <set>

namespace pmubench {
namespace {

void add_sweep_parameter(std::vector<SweepParameter>& parameters, const std::string& text) {
    SweepParameter parameter = parse_sweep_parameter(text);
    for (const SweepParameter& earlier : parameters) {
        if (earlier.name == parameter.name) {
            throw Error(fmt::format("'{0}' is given twice; list all its values at once: {0}=A,B", parameter.name));
        }
    }
    parameters.push_back(std::move(parameter));
}

} // namespace

void SuiteSettings::add_options(Options& all) {
    append(all, {text_option("--suite", "FILE", "Measure the benchmarks of this TOML file", path),
                 {"--parameter", "NAME=A,B", "Measure once for each value, which replaces {NAME}; repeatable",
                  [this](const std::string& text) { add_sweep_parameter(parameters, text); }},
                 {"--harness", "google-benchmark|none",
                  "Measure each case of the program, per iteration; none: the whole process",
                  [this](const std::string& name) { harness = parse_harness(name); }},
                 flag("--simulate", "Take repeatable counts from Valgrind's cachegrind; needs no PMU", simulate),
                 flag("--dry-run", "Print what would run, and run nothing", dry_run),
                 flag("--resume", "Skip the benchmarks that an earlier run to the same --output finished", resume),
                 {"--shard", "I/N", "Measure only part I of N of the suite",
                  [this](const std::string& text) { shard = Shard::parse(text); }},
                 flag("--slurm", "Measure the suite as a Slurm job array, on exclusive nodes", slurm),
                 repeated_option("--sbatch-arg", "ARG", "An option for sbatch, such as --partition=lab; repeatable",
                                 slurm_options.sbatch_arguments),
                 {"--slurm-tasks", "N", "The most tasks in the job array (default 1000)",
                  [this](const std::string& text) { slurm_options.most_tasks = parse_count(text, 1); }}});
    defaults.watch(all);
}

void SuiteSettings::check() const {
    if (path.empty() && (slurm || defaults.was_given("shard"))) {
        throw Error(fmt::format("{} needs --suite", slurm ? "--slurm" : "--shard"));
    }
    for (const char* option : {"sbatch-arg", "slurm-tasks"}) {
        if (!slurm && defaults.was_given(option)) {
            throw Error(fmt::format("--{} needs --slurm", option));
        }
    }
}

std::string SuiteSettings::measuring_options() const {
    const std::set<std::string> may_change{
        "suite",     "output", "resume", "slurm",       "sbatch-arg", "slurm-tasks",        "format", "export",
        "artifacts", "select", "quiet",  "show-output", "baseline",   "allow-inconclusive", "bisect", "commit"};
    std::string text;
    for (const auto& option : defaults.given()) {
        if (!may_change.contains(option.first)) {
            text += fmt::format("--{} {}\n", option.first, quote_words(option.second));
        }
    }
    return text;
}

Suite SuiteSettings::read(const Invocation& invocation, MeasureSettings& measuring, GateOptions& gate,
                          ViewSettings& view, bool all_variants) {
    if (!invocation.files().empty()) {
        throw Error("give either --suite or commands, not both");
    }
    const TomlValue document = TomlValue::read(path);
    const Config config = parse_config(document);
    if (const TomlValue* table = document.find("defaults")) {
        defaults.apply(*table, path);
    }
    // Later ones win, so those of the command line stay last.
    gate.file_thresholds.insert(gate.file_thresholds.begin(), config.thresholds.begin(), config.thresholds.end());
    view.definitions.insert(view.definitions.begin(), config.definitions.begin(), config.definitions.end());

    Suite suite = parse_suite(document, path, {measuring.workload, harness, parameters, all_variants});
    if (all_variants && suite.design.variants.size() < 2) {
        throw document.error("`ab --suite` needs two or more [[variant]] tables; the first is the baseline");
    }
    return suite;
}

Suite SuiteSettings::suite_of(const std::vector<Workload>& sides) const {
    SuiteBenchmark benchmark{.harness = harness};
    for (const Workload& workload : sides) {
        benchmark.sides.push_back({workload});
    }
    return {.named = defaults.was_given("name"), .benchmarks = {benchmark}};
}

} // namespace pmubench
