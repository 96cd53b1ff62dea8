#include "collector/engine/bisect/bisect.h"

#include "analysis/bisect/search.h"
#include "analysis/report/document/numbers.h"
#include "collector/engine/bisect/commit_range.h"
#include "collector/engine/bisect/trials.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace pmubench {
namespace {

using TrialPurpose = BisectTrial::Purpose;

// Of its interval, as a logarithm; 0 for an exact figure.
double half_width_of(const BisectTrial& trial) {
    return trial.low > 0.0 && trial.high > trial.low ? std::log(*trial.high / *trial.low) / 2 : 0;
}

// How many times its own uncertainty a change is.
double clarity_of(const BisectTrial& trial) {
    return trial.ratio > 0.0 && half_width_of(trial) > 0 ? std::abs(std::log(*trial.ratio)) / half_width_of(trial)
                                                         : HUGE_VAL;
}

// `regression` is the trial of the whole range, which tells which way is worse.
SearchAnswer answer_of_trial(const BisectTrial& trial, const BisectTrial& regression, std::size_t id) {
    using Kind = SearchAnswer::Kind;
    if (trial.unusable != BisectTrial::Unusable::neither) {
        const bool is_baseline = trial.unusable == BisectTrial::Unusable::baseline;
        return {.kind = is_baseline ? Kind::baseline_unusable : Kind::candidate_unusable, .id = id};
    }
    const bool is_flagged = trial.verdict == Verdict::regressed;
    double size = is_flagged ? 1 : 0; // a failure, or a change from zero, is all or nothing
    if (trial.ratio > 0.0) {
        const bool is_less_worse = regression.ratio ? *regression.ratio < 1 : regression.difference.value_or(0) < 0;
        size = std::log(*trial.ratio) * (is_less_worse ? -1 : 1);
    }
    const Kind otherwise = trial.verdict == Verdict::inconclusive ? Kind::unclear : Kind::no_worse;
    return {is_flagged && size > 0 ? Kind::worse : otherwise, size, std::log1p(trial.threshold.value_or(0)), id,
            !(half_width_of(trial) > 0)};
}

class Bisector {
  public:
    Bisector(const Request& request, BisectState state, const BisectListener& listener,
             std::optional<Clock::time_point> deadline, const CommitRange& range)
        : request_(request), listener_(listener), deadline_(deadline), range_(range), report_{std::move(state)} {}

    Bisection run();

  private:
    bool must_stop() const { return interrupted() || (deadline_ && Clock::now() >= *deadline_); }
    const std::string& hash(std::size_t commit) const { return range_.commits[commit].hash; }
    void choose_regressions();
    void search(const BisectTrial& regression);
    bool is_accounted_for(const BisectTrial& regression);
    std::optional<std::size_t> trial_for(const BisectTrial& wanted, std::size_t suspects);
    std::optional<std::size_t> measure(const BisectTrial& wanted, std::size_t suspects);
    void note_finding(const Culprit& found, const SearchFinding& finding);
    void record(const BisectTrial& regression, const SearchFinding& finding);
    void explain(Culprit& culprit);

    const Request& request_;
    const BisectListener& listener_;
    std::optional<Clock::time_point> deadline_;
    const CommitRange& range_;
    Bisection report_;
    Labels subjects_;
    std::vector<BisectTrial> regressions_;
    std::set<std::size_t> used_; // trials that have answered a question of this search
};

Bisection Bisector::run() {
    BisectState& state = report_.state;
    for (const CommitRange::Commit& commit : range_.commits) {
        subjects_[commit.hash] = commit.subject;
    }
    report_.commits = range_.graph.range(range_.start, range_.commits.size() - 1).size();
    const bool is_new = !state.outcome;
    if (is_new && !must_stop()) {
        measure_range(request_, state, listener_.measuring);
    }
    report_.finished = state.outcome.has_value();
    report_.notes = state.notes;
    choose_regressions();
    for (std::size_t i = 0; is_new && i < state.trials.size(); ++i) {
        if (regressions_.empty() || state.trials[i].verdict == Verdict::regressed) {
            listener_.measured(state, state.trials[i], subjects_[state.bad], report_.commits);
        }
    }
    for (const BisectTrial& regression : regressions_) {
        if (!is_accounted_for(regression)) {
            search(regression);
        }
    }
    std::ranges::stable_sort(report_.culprits, {}, [&](const Culprit& culprit) {
        return std::ranges::find(range_.commits, culprit.commit, &CommitRange::Commit::hash);
    });
    for (Culprit& culprit : report_.culprits) {
        explain(culprit);
    }
    if (!report_.finished) {
        report_.notes.push_back({"bisect-unfinished", "the search was stopped, and goes on from here when run again"});
    }
    for (const BisectTrial& trial : state.trials) {
        report_.subjects[trial.commit] = subjects_[trial.commit];
    }
    return std::move(report_);
}

// The clearest first, as its culprits mostly account for the benchmark's other metrics.
void Bisector::choose_regressions() {
    for (const BisectTrial& trial : report_.state.trials) {
        if (trial.purpose == TrialPurpose::range && trial.verdict == Verdict::regressed) {
            regressions_.push_back(trial);
        }
    }
    std::ranges::stable_sort(regressions_, std::greater(), clarity_of);
}

// Whether what was found for another metric of the benchmark adds up to this change too, as far as noise lets us tell.
bool Bisector::is_accounted_for(const BisectTrial& regression) {
    const SearchAnswer whole = answer_of_trial(regression, regression, 0);
    double left = whole.size, margin = half_width_of(regression);
    for (const std::vector<Culprit>* findings : {&report_.culprits, &report_.creeps}) {
        for (const Culprit& found : *findings) {
            used_.clear();
            const std::optional<std::size_t> id = found.key != regression.key
                                                      ? std::nullopt
                                                      : trial_for({TrialPurpose::confirm, found.last_good, found.commit,
                                                                   found.key, regression.metric, regression.unit},
                                                                  1);
            if (id) {
                left -= answer_of_trial(report_.state.trials[*id], regression, *id).size;
                margin = std::hypot(margin, half_width_of(report_.state.trials[*id]));
            }
        }
    }
    return left < whole.size / 2 && left <= whole.threshold + margin;
}

void Bisector::search(const BisectTrial& regression) {
    used_.clear();
    const auto answer = [&](const SearchQuestion& question) -> std::optional<SearchAnswer> {
        BisectTrial wanted{question.threshold ? TrialPurpose::step : TrialPurpose::confirm,
                           hash(question.baseline),
                           hash(question.candidate),
                           regression.key,
                           regression.metric,
                           regression.unit};
        if (question.threshold) {
            wanted.threshold = std::expm1(*question.threshold);
        }
        const std::optional<std::size_t> id = trial_for(wanted, question.suspects);
        return id ? std::optional(answer_of_trial(report_.state.trials[*id], regression, *id)) : std::nullopt;
    };
    const SearchResult result = search_commits(range_.graph, range_.start, range_.commits.size() - 1, answer);
    report_.finished = report_.finished && result.finished;
    for (const SearchFinding& finding : result.findings) {
        record(regression, finding);
    }
    if (result.finished && result.findings.empty()) {
        const std::string& start = hash(range_.start);
        const std::string cause =
            start == report_.state.good
                ? "BAD seemed worse than GOOD, but no part of the range did when measured again"
                : fmt::format("BAD is worse than GOOD, but not than their merge base, {}; GOOD may have improved since",
                              short_commit(start));
        report_.notes.push_back(note_on(regression.key, "bisect-unconfirmed", cause, regression.metric));
    }
}

// Its place among the trials: the first such one that has not been used, or else a new one.
std::optional<std::size_t> Bisector::trial_for(const BisectTrial& wanted, std::size_t suspects) {
    std::vector<BisectTrial>& trials = report_.state.trials;
    for (std::size_t i = 0; i < trials.size(); ++i) {
        const BisectTrial& known = trials[i];
        const TrialPurpose purpose = known.purpose == TrialPurpose::range ? TrialPurpose::confirm : known.purpose;
        if (purpose == wanted.purpose && known.baseline == wanted.baseline && known.commit == wanted.commit &&
            known.key == wanted.key && known.metric == wanted.metric && used_.insert(i).second) {
            return i;
        }
    }
    return must_stop() ? std::nullopt : measure(wanted, suspects);
}

std::optional<std::size_t> Bisector::measure(const BisectTrial& wanted, std::size_t suspects) {
    // A confirmation also tells how much of the benchmark's later regressions it accounts for.
    std::vector<BisectTrial> figures{wanted};
    bool is_later = false;
    for (const BisectTrial& regression : regressions_) {
        if (is_later && regression.key == wanted.key && wanted.purpose == TrialPurpose::confirm) {
            figures.push_back(
                {wanted.purpose, wanted.baseline, wanted.commit, wanted.key, regression.metric, regression.unit});
        }
        is_later = is_later || (regression.key == wanted.key && regression.metric == wanted.metric);
    }
    const auto show = [&](Progress progress) {
        if (!progress.title.empty()) {
            progress.title =
                fmt::format("[{}] {}: {}", wanted.task(suspects), short_commit(wanted.commit), progress.title);
        }
        listener_.measuring.progress(progress);
    };
    std::vector<BisectTrial>& trials = report_.state.trials;
    Request request = request_;
    request.seed += trials.size();
    // A Slurm job works in a folder beside the output, where a resumed search finds it again.
    request.resume = request.slurm && !request.output.empty();
    request.output = request.resume ? fmt::format("{}.{}", request.output, trials.size()) : "";
    measure_trials(std::move(request), range_.top, figures, {show});
    if (interrupted()) {
        return std::nullopt;
    }
    const std::size_t id = trials.size();
    trials.insert(trials.end(), figures.begin(), figures.end());
    used_.insert(id);
    listener_.measured(report_.state, figures.front(), subjects_[wanted.commit], suspects);
    return id;
}

void Bisector::record(const BisectTrial& regression, const SearchFinding& finding) {
    const BisectTrial& trial = report_.state.trials[finding.answer.id];
    const CommitRange::Commit& commit = range_.commits[finding.after];
    Culprit found{commit.hash,       commit.subject, commit.author, hash(finding.before), {},          regression.key,
                  regression.metric, trial.ratio,    trial.low,     trial.high,           trial.remark};
    for (const std::size_t candidate : finding.candidates) {
        found.candidates.push_back(hash(candidate));
    }
    // One commit is named once for a benchmark, not once for its wall time and once for its CPU time.
    const auto covers_it = [&](const Culprit& other) {
        return other.key == found.key && other.metric != found.metric &&
               std::ranges::find_first_of(other.candidates, found.candidates) != other.candidates.end();
    };
    const bool is_creep = finding.kind == SearchFinding::Kind::creep;
    if (std::ranges::any_of(is_creep ? report_.creeps : report_.culprits, covers_it)) {
        return;
    }
    if (finding.kind != SearchFinding::Kind::step) {
        note_finding(found, finding);
    }
    if (finding.kind != SearchFinding::Kind::unconfirmed) {
        (is_creep ? report_.creeps : report_.culprits).push_back(std::move(found));
    }
}

void Bisector::note_finding(const Culprit& found, const SearchFinding& finding) {
    const std::string stretch = short_commit(found.last_good) + ".." + short_commit(found.commit);
    if (finding.kind == SearchFinding::Kind::creep) {
        const std::string message = fmt::format("it got worse gradually over the {} of {}, and none stands out",
                                                count_of(found.candidates.size(), "commit"), stretch);
        return report_.notes.push_back(note_on(found.key, "creep", message, found.metric));
    }
    const std::string cause = finding.answer.kind == SearchAnswer::Kind::no_worse && found.remark.empty()
                                  ? "it is within the threshold, which --threshold lowers"
                                  : found.remark;
    const std::string message =
        fmt::format("{} may hold the change{}, but could not be confirmed{}{}", stretch,
                    found.ratio ? " (" + format_change(*found.ratio) + ")" : "", cause.empty() ? "" : ": ", cause);
    report_.notes.push_back(note_on(found.key, "bisect-unconfirmed", message, found.metric));
}

void Bisector::explain(Culprit& culprit) {
    if (request_.options.profile.detail == ProfileDetail::none ||
        describe_metric(culprit.metric).unit == units::state) {
        return;
    }
    used_.clear();
    const auto regression = std::ranges::find(regressions_, culprit.metric, &BisectTrial::metric);
    const std::optional<std::size_t> id = trial_for(
        {TrialPurpose::profile, culprit.last_good, culprit.commit, culprit.key, culprit.metric, regression->unit}, 1);
    report_.finished = report_.finished && id;
    if (id) {
        culprit.profile = report_.state.trials[*id].profile;
    }
    if (id && culprit.profile.functions.empty()) {
        report_.notes.push_back(note_on(culprit.key, "not-explained",
                                        fmt::format("there is no profile of {0}; `ab --profile function --against {1} "
                                                    "--revision {0}` says why",
                                                    short_commit(culprit.commit), short_commit(culprit.last_good))));
    }
}

} // namespace

void check_bisectable(const Request& request) {
    if (request.part.shard.count > 1) {
        throw Error("each step of a bisection waits for the one before, so it does not go with --shard");
    }
}

Bisection run_bisection(const Request& request, BisectState state, const BisectListener& listener,
                        std::optional<Clock::time_point> deadline) {
    check_bisectable(request);
    const PlannedRequest planned(request);
    const std::string good = planned.snapshots.front().commit(), bad = planned.snapshots.back().commit();
    if (state.good != good || state.bad != bad) {
        state = {good, bad};
    }
    const CommitRange range(Git{planned.top}, good, bad);
    return Bisector(request, std::move(state), listener, deadline, range).run();
}

} // namespace pmubench
