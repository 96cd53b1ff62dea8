#include "collector/engine/build.h"

#include "analysis/base/text_input.h"
#include "collector/engine/extract.h"
#include "collector/system/shell_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <thread>

namespace pmubench {

void BuildOutcome::record(Series& series, bool expect_failure) const {
    const State failed = expect_failure ? State::xfail : State::fail;
    series.column(metrics::compile_status).add(Reading::of(failure ? failed : State::pass));
    series.column(metrics::compile_time).add(failure ? Reading::absent(Missing::failed) : Reading::of(seconds));
    for (const auto& [metric, reading] : extracted) {
        series.column(metric).add(failure ? Reading::absent(Missing::failed) : reading);
    }
    if (failure && !expect_failure) {
        series.failures.push_back(*failure);
    }
}

const std::vector<BuildOutcome>& SuiteBuilder::build(const SuiteJob& job) {
    std::vector<Step> steps;
    for (const SuiteSide& side : job.sides) {
        if (!side.build.empty()) {
            steps.push_back({side.build, side.workload.directory, side.build_environment});
        }
    }
    if (job.benchmark == benchmark_ && steps == steps_) {
        return outcomes_;
    }
    benchmark_ = job.benchmark;
    steps_ = std::move(steps);
    if (std::all_of(steps_.begin(), steps_.end(), [&](const Step& step) { return step == steps_[0]; })) {
        outcomes_.assign(steps_.size(), steps_.empty() ? BuildOutcome{} : run(job.sides[0], *job.benchmark));
    } else {
        fail_shared_products(job, run_each(job));
    }
    return outcomes_;
}

// Returns what each side's build left.
std::vector<Products> SuiteBuilder::run_each(const SuiteJob& job) {
    constexpr std::chrono::milliseconds file_time_tick{20};
    std::vector<Products> products(steps_.size());
    outcomes_.assign(steps_.size(), {});
    for (std::size_t i = 0; i < steps_.size(); ++i) {
        if (&*std::find(steps_.begin(), steps_.end(), steps_[i]) != &steps_[i]) {
            continue;
        }
        if (i > 0) {
            std::this_thread::sleep_for(file_time_tick); // so that what this build writes has a new time
        }
        const BuildOutcome outcome = run(job.sides[i], *job.benchmark);
        for (std::size_t same = i; same < steps_.size(); ++same) {
            if (steps_[same] == steps_[i]) {
                outcomes_[same] = outcome;
                products[same] = Products(job.sides[same]);
            }
        }
    }
    return products;
}

BuildOutcome SuiteBuilder::run(const SuiteSide& side, const SuiteBenchmark& benchmark) const {
    return interrupted() ? BuildOutcome{}
                         : BuildOutcome::of(run_process(build_process(side, benchmark, show_output_)), benchmark);
}

bool reads_build_output(const SuiteBenchmark& benchmark) {
    return std::ranges::count(benchmark.extractions, Extraction::Source::build, &Extraction::source) > 0;
}

Process build_process(const SuiteSide& side, const SuiteBenchmark& benchmark, bool show_output) {
    Process process = side.workload.beside(shell_command(side.build));
    process.environment = side.build_environment;
    process.timeout = side.build_timeout;
    process.show_output = show_output;
    process.capture_output = reads_build_output(benchmark);
    return process;
}

BuildOutcome BuildOutcome::of(const ProcessResult& result, const SuiteBenchmark& benchmark) {
    BuildOutcome outcome{result.seconds};
    if (!result.failure.empty()) {
        const bool timed_out = result.ending.kind == Ending::Kind::timed_out;
        outcome.failure = {0, fmt::format("the build {}{}", result.failure, timed_out ? "; see build-timeout" : ""),
                           result.error_tail};
    }
    for (const Extraction& extraction : benchmark.extractions) {
        if (extraction.source == Extraction::Source::build) {
            outcome.extracted.emplace_back(extraction.metric, extract_reading(extraction, result.standard_output,
                                                                              result.standard_error, result.truncated));
        }
    }
    return outcome;
}

// Comparing one build with itself would find nothing, and look like a pass.
void SuiteBuilder::fail_shared_products(const SuiteJob& job, const std::vector<Products>& products) {
    for (std::size_t i = 0; i + 1 < products.size(); ++i) {
        const std::string changed = products[i].changed_file(Products(job.sides[i]));
        if (!outcomes_[i].failure && !changed.empty()) {
            outcomes_[i].failure = {0, fmt::format("the build of a later variant replaced {}; give each variant its "
                                                   "own 'directory'",
                                                   excerpt(changed))};
        }
    }
    const std::vector<BuildOutcome> own = outcomes_;
    const std::vector<std::optional<std::size_t>> twins = job.twins();
    for (std::size_t i = 0; i < twins.size(); ++i) {
        const std::size_t twin = twins[i].value_or(i);
        if (steps_[twin] != steps_[i] && !own[twin].failure && !own[i].failure &&
            !products[twin].were_rebuilt(products[i])) {
            outcomes_[twin].failure = outcomes_[i].failure = Failure{
                0,
                "the variants differ in 'env', but the later build left the program as it was, so both would run "
                "the first; give each variant its own 'directory', or write 'run-env' if the build does not read it"};
        }
    }
}

} // namespace pmubench
