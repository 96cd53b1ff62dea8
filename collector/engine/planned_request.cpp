#include "collector/engine/planned_request.h"

#include "analysis/base/error.h"
#include "analysis/base/file.h"
#include "analysis/verdict/compare.h"
#include "collector/engine/conflicts.h"
#include "collector/engine/relocation.h"
#include "collector/harness/simulation.h"
#include "collector/measure/machine_context.h"
#include "collector/profile/code_hash.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace pmubench {
namespace {

std::vector<std::string> service_names_of(const Suite& suite) {
    std::vector<std::string> names;
    for (const SuiteBenchmark& benchmark : suite.benchmarks) {
        for (const Service& service : benchmark.sides.front().workload.services) {
            if (std::ranges::count(names, service.name) == 0) {
                names.push_back(service.name);
            }
        }
    }
    return names;
}

} // namespace

PlannedRequest::PlannedRequest(Request request, Listener told)
    : Request(std::move(request)), plan(plan_suite(suite, part)), listener(std::move(told)) {
    if (!sources.empty()) {
        take_snapshots();
    }
    if (commit.empty()) {
        commit = sources.empty() ? git_head(".") : snapshots.back().commit();
    }
    refuse_conflicts(*this);
    if (resume && !saves_progress() && !saves_runs()) {
        throw Error("--resume needs --output, beside which progress is saved, and with --slurm a suite, a sweep or a "
                    "harness");
    }
}

void PlannedRequest::take_snapshots() {
    const std::filesystem::path first = plan.jobs.empty() ? "." : real_folder_of(plan.jobs.front().sides.front());
    top = has_repository() ? working_tree_of(first) : std::filesystem::current_path();
    if (top.empty()) {
        throw Error(
            fmt::format("{} is in no git working tree, so there is no other revision of it{}", first.string(),
                        suite.path.empty() ? "" : "; keep the suite in one, or set each benchmark's 'directory'"));
    }
    for (const SuiteJob& job : plan.jobs) {
        if (!lies_within(real_folder_of(job.sides.front()), top)) {
            throw Error(fmt::format("{} runs outside {}, so it would be the same on both sides; change its 'directory'",
                                    job.title(), top.string()));
        }
    }
    const Snapshot candidate(top, sources.back());
    for (std::size_t i = 0; i + 1 < sources.size(); ++i) {
        snapshots.emplace_back(top, sources[i], sources.back().revision.empty() ? "HEAD" : candidate.commit());
    }
    snapshots.push_back(candidate);
    Labels& saved = suite.design.settings;
    saved[design_settings::baseline_commit] = snapshots.front().commit();
    saved[design_settings::candidate_commit] = candidate.commit();
    if (!candidate.layers.empty() && candidate.identity != Snapshot(top, {candidate.commit()}).identity) {
        saved[design_settings::uncommitted] = "true";
    }
}

bool PlannedRequest::has_repository() const {
    return std::ranges::any_of(sources, [](const Source& source) { return source.folder.empty(); });
}

std::string PlannedRequest::describe() const {
    std::string text;
    for (std::size_t i = 0; i < snapshots.size(); ++i) {
        const std::size_t changes = snapshots[i].changes.size();
        text += fmt::format("{}: {}{}\n", suite.design.variants[i], snapshots[i].commit(),
                            changes == 0 ? "" : fmt::format(", with uncommitted changes to {} of its files", changes));
    }
    if (remeasure && sources.empty()) {
        text += fmt::format("baseline: what was kept with {}\n", baseline_path);
    }
    return text + describe_plan(plan);
}

// A device has no place beside it.
bool PlannedRequest::has_place_for_journal() const {
    return !output.empty() && !output.starts_with("/dev/std") && !std::filesystem::is_other(output);
}

bool PlannedRequest::saves_progress() const {
    return (!suite.path.empty() || plan.jobs.size() > 1 || suite.has_harness()) && has_place_for_journal();
}

// A Slurm task that is started again may well be on another node.
bool PlannedRequest::saves_runs() const {
    return !slurm && has_place_for_journal();
}

MeasureOptions PlannedRequest::collector_options() const {
    constexpr std::size_t simulated_runs = 2; // the second shows whether the counts repeat
    MeasureOptions all = options;
    all.gates = gate.gates;
    all.outside.services = service_names_of(suite);
    all.events.open_ended = suite.has_harness();
    if (simulate) {
        all.profile = {}; // the simulator takes it
        all.events.none_by_default = true;
        all.events.other_metrics = Simulation::metric_names();
        if (!all.runs && suite.design.kind == Design::Kind::single) {
            all.runs = simulated_runs;
        }
    }
    for (const auto& metric : suite.own_metrics()) {
        all.events.other_metrics.push_back(metric.first);
    }
    return all;
}

Result PlannedRequest::blank_result(const Collector& collector) const {
    Result blank = collector.empty_result();
    blank.design = suite.design;
    blank.thresholds = thresholds;
    if (simulate) {
        Simulation::describe(blank, !suite.has_harness(), options.profile.detail != ProfileDetail::none);
    }
    blank.context.commit = commit;
    blank.context.details.insert(details.begin(), details.end());
    if (!machine.empty()) {
        blank.context.machine = machine;
    }
    for (const auto& metric : suite.own_metrics()) {
        blank.metrics[metric.first] = metric.second;
    }
    return blank;
}

std::string PlannedRequest::fingerprint() const {
    std::string text = (suite.path.empty() ? "" : read_file(suite.path)) + describe_plan(plan) + settings;
    for (const Definition& definition : options.events.definitions) { // those of --config too
        text += definition.name + '=' + definition.info.formula + '\n';
    }
    for (const Snapshot& snapshot : snapshots) {
        text += snapshot.identity + '\n';
    }
    return code_hash(text + commit);
}

} // namespace pmubench
