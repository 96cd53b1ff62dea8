#include "collector/engine/nightly/nightly.h"

#include "analysis/base/text.h"
#include "analysis/history/check.h"
#include "analysis/history/compact_night.h"
#include "analysis/history/intake.h"
#include "analysis/history/new_findings.h"
#include "analysis/io/history/store.h"
#include "analysis/io/result_file.h"
#include "analysis/model/functions.h"
#include "analysis/model/selection.h"
#include "collector/engine/nightly/night_measurer.h"
#include "collector/engine/nightly/searches.h"
#include "collector/engine/relocation.h"
#include "collector/measure/machine_context.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

namespace pmubench {
namespace {

Suite candidate_alone(Suite paired) {
    paired.design = {};
    for (SuiteBenchmark& benchmark : paired.benchmarks) {
        benchmark.sides.erase(benchmark.sides.begin());
        benchmark.sides.front().workload.key.labels.erase(labels::variant);
    }
    return paired;
}

std::string machine_before_measuring(const Request& request) {
    return valid_utf8(!request.machine.empty() || request.slurm ? request.machine : machine_context().machine);
}

// A machine that is new to the lab takes over those of the machine that measured each series last.
NightMeasurer::References references_for(const std::string& history, const std::string& machine) {
    HistoryStore store(history, HistoryAccess::read);
    NightMeasurer::References references = references_of(store.timeline(machine));
    const bool is_new = references.empty();
    for (const std::string& other : is_new ? store.machines() : std::vector<std::string>{}) {
        const Timeline& timeline = store.timeline(other);
        for (const auto& [key, reference] : references_of(timeline)) {
            if (timeline.nightly_log().series.contains(key) && references[key].time <= reference.time) {
                references[key] = reference;
            }
        }
    }
    return references;
}

std::optional<CommitFacts> facts_of_commit(const PlannedRequest& request) {
    const auto text =
        request.sources.empty()
            ? std::nullopt
            : Git{request.top}.answer({"log", "-1", "--no-show-signature", "--format=%an%n%s", request.commit, "--"});
    if (!text) {
        return std::nullopt;
    }
    const std::size_t line_end = std::min(text->find('\n'), text->size());
    return CommitFacts{std::string(trim(text->substr(line_end))), text->substr(0, line_end)};
}

bool has_uncommitted_changes(const PlannedRequest& request) {
    const Git git{request.top};
    return !request.sources.empty() && git.answer({"rev-parse", "HEAD"}) == request.commit &&
           !git.answer({"status", "--porcelain", "--untracked-files=no"}).value_or("").empty();
}

// Each series' functions follow its own rows.
void add_profiles(Comparison& comparison, const Comparison& profiles, const GateOptions& gate) {
    std::map<SeriesKey, std::vector<ComparisonRow>> functions;
    for (const ComparisonRow& row : profiles.rows) {
        row.key->labels.erase(labels::variant);
        if (is_selected(gate.selection, row.metric)) {
            functions[program_key(*row.key)].emplace_back(row).gated = false;
        }
    }
    std::vector<ComparisonRow> rows;
    for (std::size_t i = 0; i < comparison.rows.size(); ++i) {
        rows.push_back(comparison.rows[i]);
        if (i + 1 == comparison.rows.size() || comparison.rows[i + 1].key != comparison.rows[i].key) {
            std::ranges::move(functions[*comparison.rows[i].key], std::back_inserter(rows));
        }
    }
    comparison.rows = std::move(rows);
    comparison.owned.insert(comparison.owned.end(), profiles.owned.begin(), profiles.owned.end());
}

} // namespace

Request request_for_night(Request paired, const std::string& revision) {
    const SuitePlan plan = plan_suite(paired.suite, paired.part);
    const std::filesystem::path top = working_tree_of(real_folder_of(plan.jobs.front().sides.front()));
    if (revision.empty() && (top.empty() || !Git{top}.answer({"rev-parse", "--verify", "HEAD"}))) {
        paired.suite = candidate_alone(std::move(paired.suite));
        paired.suite.notes.push_back({"no-repository", "the benchmarks are in no git repository, so there is no "
                                                       "reference to measure; the nights before judge this one"});
        return paired;
    }
    if (!paired.commit.empty()) {
        throw Error("--commit would only rename what is measured; choose the commit with --revision");
    }
    const std::string commit = top.empty() ? revision : commit_named(Git{top}, revision.empty() ? "HEAD" : revision);
    paired.sources = {{commit}, {commit}};
    return paired;
}

LabNight::LabNight(std::string history, const Request& request, const BisectListener& listener)
    : history_(std::move(history)), request_(request, listener.measuring), listener_(listener),
      expected_machine_(machine_before_measuring(request)),
      folder_(history_, expected_machine_, request.slurm ? "" : machine_context().host) {}

std::string describe_night(const std::string& history, const Request& request) {
    const PlannedRequest planned(request);
    std::map<std::string, std::vector<std::string>> titles;
    if (!request.sources.empty() && std::filesystem::exists(history)) {
        for (const auto& [key, reference] : references_for(history, machine_before_measuring(request))) {
            titles[reference.commit].push_back(key.title());
        }
    }
    std::string text = request.sources.empty() ? "" : fmt::format("candidate: {}\n", planned.commit);
    for (const auto& [commit, own] : titles) {
        text += printable(fmt::format("reference: {}, for {}", commit, join(own, ", "))) + '\n';
    }
    return text + describe_plan(planned.plan);
}

bool LabNight::measure() {
    const std::int64_t start = std::time(nullptr);
    HistoryStore(history_, HistoryAccess::create).commit(); // what would keep the night from being stored shows now
    const NightMeasurer::References references = references_for(history_, expected_machine_);
    std::optional<MeasuredNight> night = NightMeasurer(request_, references, folder_).measure();
    if (!night) {
        return false;
    }
    Result& result = night->result;
    result.context.commit = request_.commit;
    result.context.time = start;
    result.context.machine = result.context.machine.empty() ? expected_machine_ : result.context.machine;
    if (has_uncommitted_changes(request_)) {
        result.notes.push_back({"uncommitted-ignored", "the working tree has uncommitted changes, which a night leaves "
                                                       "out; `pmubench ab --against HEAD` measures them"});
    }
    try {
        if (!request_.output.empty()) {
            save_result(request_.output, result);
        }
    } catch (const Error& error) {
        unsaved_ = error.what();
    }
    const std::optional<CommitFacts> facts = facts_of_commit(request_);
    HistoryStore store(history_, HistoryAccess::create);
    std::vector<Note> unused;
    for (Result& part : identify_result(std::move(result), {}, unused)) {
        machines_.push_back(valid_utf8(part.context.machine));
        std::vector<PairedSeries> series;
        for (const Series& own : part.series) {
            series.push_back(std::move(night->series.at(own.key)));
        }
        const PairedNight paired =
            judge_paired_night(store.timeline(machines_.back()), request_.commit, std::move(series), references);
        // A clock that was set back must not file tonight among the earlier nights.
        if (const std::size_t due = store.timeline(machines_.back()).due_nights(); due > 0) {
            part.context.time = std::max(start, store.timeline(machines_.back()).nights[due - 1].time);
        }
        summarize_runs(part);
        store.add_paired(std::move(part), paired);
    }
    if (facts) {
        store.describe_commit(request_.commit, *facts);
    }
    folder_.discard_progress(); // first, or a crash between the two would have the same runs stored twice
    store.commit();
    profiles_ = std::move(night->profiles);
    return true;
}

void LabNight::search(double seconds) const {
    const auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(
                                             std::chrono::duration<double>(std::min(seconds, 1e8)));
    Request request = request_;
    request.commit.clear();
    // Slurm's jobs work beside the output, and would else do so in the clone.
    request.output = request.slurm ? folder_.file_for(fmt::format("search {}", std::time(nullptr))) : "";
    for (const std::string& machine : request_.sources.empty() ? std::vector<std::string>{} : machines_) {
        search_for_culprits(history_, machine, request, listener_, deadline);
    }
    folder_.discard_progress();
}

Comparison LabNight::report() const {
    HistoryStore store(history_, HistoryAccess::read);
    const HistoryView view{.includes = request_.part.includes};
    HistoryCheck check(request_.gate, view, machines_.size() > 1);
    for (const std::string& machine : machines_) {
        check.judge_newest(store.timeline(machine));
    }
    Comparison comparison = std::move(check).finish();
    add_profiles(comparison, profiles_, request_.gate);
    return comparison;
}

} // namespace pmubench
