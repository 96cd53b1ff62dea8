#include "analysis/base/file.h"
#include "analysis/base/text.h"
#include "analysis/io/bisect_state.h"
#include "analysis/report/document/numbers.h"
#include "collector/cli/commands/progress_bar.h"
#include "collector/cli/options/source_options.h"
#include "collector/engine/bisect/bisect.h"
#include "collector/engine/run/run.h"

#include <fmt/core.h>

#include <ostream>
#include <random>
#include <utility>

namespace pmubench {
namespace {

struct BisectSettings {
    SourceOptions building;
    RequestOptions shared;
};

Request request_of_bisect(BisectSettings& settings, Invocation invocation) {
    const std::vector<std::string> revisions = std::exchange(invocation.operands, {});
    if (revisions.size() != 2 || revisions.front().empty() || revisions.back().empty()) {
        throw Error("give two revisions, the good one first, as in: bisect v1.0 HEAD --build make -- ./app input");
    }
    RequestOptions& shared = settings.shared;
    if (!shared.defaults.was_given("seed")) { // [defaults] may still set it
        shared.draft.seed = std::random_device()() % 1'000'000;
    }
    shared.read_defaults();
    Request request = shared.request_for(settings.building.suite(invocation, shared), invocation);
    if (!request.gate.artifacts.empty()) {
        throw Error("--artifacts lists the findings of a comparison; for those of a bisection use --export");
    }
    request.sources = {{revisions.front()}, {revisions.back()}};
    request.resume = false; // a search always does
    return request;
}

std::string trial_line(const BisectTrial& trial, const std::string& subject, std::size_t suspects) {
    const std::string task = trial.purpose == BisectTrial::Purpose::step ? fmt::format("{} left", suspects)
                                                                         : std::string(trial.purpose_name());
    return printable(fmt::format("[{}] {} {}: {} {} {}{} against {}", task, short_commit(trial.commit), subject,
                                 trial.key.title(), trial.metric, trial.verdict_name(),
                                 trial.ratio ? " (" + format_change(*trial.ratio) + ")" : "",
                                 short_commit(trial.baseline)));
}

// The state lies in the cache, under all that makes this search what it is, until the search is over.
Bisection bisect_with_progress(const Request& request, bool quiet, Console& console) {
    const CacheEntry entry(request.cache, "bisect " + PlannedRequest(request).fingerprint());
    std::error_code ignored; // writing the file reports the cause
    std::filesystem::create_directories(entry.folder(), ignored);
    const std::string file = entry.folder() / "bisect.json";
    BisectState state;
    if (std::filesystem::exists(file, ignored)) {
        state = parse_bisect_state(read_file(file), file);
        console.err << (quiet ? "" : "Resuming after " + count_of(state.trials.size(), "measurement") + ".\n");
    }
    ProgressBar bar(console, quiet || request.options.show_output);
    const auto save_and_tell = [&](const BisectState& now, const BisectTrial& trial, const std::string& subject,
                                   std::size_t suspects) {
        write_atomically(file, [&](std::ostream& out) { out << bisect_state_text(now); });
        bar.clear();
        console.err << (quiet ? "" : trial_line(trial, subject, suspects) + '\n') << std::flush;
    };
    Bisection bisection = run_bisection(request, std::move(state), {{bar.listener()}, save_and_tell});
    if (bisection.finished) {
        std::filesystem::remove(file, ignored);
    }
    return bisection;
}

} // namespace

Command bisect_command() {
    const auto settings = std::make_shared<BisectSettings>();
    Request& draft = settings->shared.draft;
    draft.options.schedule = Schedule::passes;
    Command command{.name = "bisect", .summary = "Find the commits that made benchmarks worse"};
    command.usage = {"[OPTIONS] GOOD BAD --suite FILE",
                     "[OPTIONS] GOOD BAD --build 'SHELL COMMAND' -- COMMAND [ARG...]"};
    command.examples = {"pmubench bisect v1.0 HEAD --build make -- ./app input",
                        "pmubench bisect v1.0 main --suite suite.toml --profile function"};
    command.options = settings->building.options(draft.cache);
    command.options.push_back({"--seed", "N", "Seed of the order of the runs (default: random)",
                               [&draft](const std::string& value) { draft.seed = parse_count(value, 0); }});
    append(command.options, settings->shared.measuring_options());
    settings->shared.add_other_options(command.options);
    command.run = [settings](const Invocation& invocation) {
        const Request request = request_of_bisect(*settings, invocation);
        const OutputSettings& output = settings->shared.output;
        if (settings->shared.dry_run) {
            invocation.console.out << PlannedRequest(request).describe();
            return ExitCode::passed;
        }
        if (run_as_slurm_task(request)) {
            return ExitCode::passed;
        }
        const Bisection bisection = bisect_with_progress(request, output.report.quiet, invocation.console);
        output.emit(&bisection, invocation.console);
        return interrupted() ? ExitCode::interrupted : exit_code(bisection.outcome(), request.gate);
    };
    return command;
}

} // namespace pmubench
