#include "collector/engine/nightly/searches.h"

#include "analysis/history/findings.h"
#include "analysis/io/bisect_state.h"
#include "analysis/io/history/store.h"

#include <algorithm>

namespace pmubench {
namespace {

struct PendingSearch {
    CulpritSearch search;
    std::vector<NightFinding> findings;
    std::map<SeriesKey, std::string> references;
    std::set<std::pair<SeriesKey, std::string>> named; // commits that other open findings have blamed already
};

std::optional<PendingSearch> next_search(const std::string& history, const std::string& machine, std::int64_t after) {
    HistoryStore store(history, HistoryAccess::read);
    const Timeline& timeline = store.timeline(machine);
    std::map<std::int64_t, std::vector<NightFinding>> by_search;
    PendingSearch next;
    for (const NightFinding& finding : findings_of(timeline)) {
        if (finding.search > after) {
            by_search[*finding.search].push_back(finding);
        } else if (finding.status == NightFinding::Status::open) {
            for (const Culprit& culprit : finding.culprits) {
                next.named.emplace(finding.key, culprit.commit);
            }
        }
    }
    if (by_search.empty()) {
        return std::nullopt;
    }
    next.search = store.search(by_search.begin()->first);
    next.findings = by_search.begin()->second;
    for (const PairedSeries& series : timeline.pairs(next.findings.front().night)) {
        next.references[series.key] = series.reference;
    }
    return next;
}

void store_search(const std::string& history, const CulpritSearch& search, const std::vector<NightFinding>& findings,
                  const std::vector<NightFinding>& sought_anew = {}) {
    HistoryStore store(history, HistoryAccess::write);
    store.save(search, findings);
    store.start_searches(sought_anew);
    store.commit();
}

Bisection bisect_findings(const std::string& history, PendingSearch& pending, Request request,
                          const BisectListener& listener, Clock::time_point deadline) {
    request.sources = {{pending.search.good}, {pending.search.bad}};
    request.output += request.output.empty() ? "" : '.' + std::to_string(pending.search.id);
    request.part.includes.clear();
    request.part.choice = {.excluded = false};
    for (const NightFinding& finding : pending.findings) {
        request.part.choice.titles.insert(finding.key.title());
    }
    const auto store_step = [&](const BisectState& state, const BisectTrial& trial, const std::string& subject,
                                std::size_t suspects) {
        pending.search.state = bisect_state_text(state);
        store_search(history, pending.search, {});
        listener.measured(state, trial, subject, suspects);
    };
    const auto run = [&] {
        const std::string& text = pending.search.state;
        return run_bisection(request, text.empty() ? BisectState{} : parse_bisect_state(text, history),
                             {listener.measuring, store_step}, deadline);
    };
    request.options.profile.detail = ProfileDetail::stack;
    try {
        return run();
    } catch (const Error&) { // a machine that cannot sample, or a simulation, can still name the commit
        request.options.profile = {};
        return run();
    }
}

// Why a finished search names no commit for the series, and whether a second search could do better.
std::pair<std::string, bool> reason_for_no_culprit(const Bisection& bisection, const SeriesKey& key) {
    for (const Note& note : bisection.notes) {
        const bool is_final = note.code == NoteCode("creep");
        if (note.concerns(key) &&
            (is_final || note.code == NoteCode("bisect-unconfirmed") || note.code == NoteCode("good-commit-fails"))) {
            return {note.message, !is_final};
        }
    }
    return {"measured again, its end was not clearly worse than its start", true};
}

void run_search(const std::string& history, PendingSearch pending, const Request& request,
                const BisectListener& listener, Clock::time_point deadline) {
    Bisection bisection;
    std::string error;
    try {
        bisection = bisect_findings(history, pending, request, listener, deadline);
    } catch (const Error& caught) { // such as a commit that is gone; the night itself is stored and must be reported
        error = caught.what();
    }
    if (interrupted()) {
        return;
    }
    pending.search.finished = bisection.finished;
    pending.search.state = bisection.finished ? "" : pending.search.state;
    std::vector<NightFinding> sought_anew;
    for (NightFinding& finding : pending.findings) {
        finding.culprits.clear();
        std::ranges::copy_if(bisection.culprits, std::back_inserter(finding.culprits), [&](const Culprit& culprit) {
            return culprit.key == finding.key && !pending.named.contains({finding.key, culprit.commit});
        });
        if (!bisection.finished) {
            continue;
        }
        const bool is_second_search = !finding.remark.empty();
        const auto [reason, may_retry] = reason_for_no_culprit(bisection, finding.key);
        finding.remark = !finding.culprits.empty() ? "" : error.empty() ? reason : error;
        // The change may have begun before the last night that passed, or the machine was too busy to show it.
        if (finding.culprits.empty() && may_retry && !is_second_search && !pending.references[finding.key].empty()) {
            finding.good = pending.references[finding.key];
            sought_anew.push_back(finding);
        }
    }
    store_search(history, pending.search, pending.findings, sought_anew);
}

} // namespace

void search_for_culprits(const std::string& history, const std::string& machine, const Request& request,
                         const BisectListener& listener, Clock::time_point deadline) {
    for (std::int64_t last = 0; Clock::now() < deadline && !interrupted();) {
        std::optional<PendingSearch> pending = next_search(history, machine, last);
        if (!pending) {
            return;
        }
        last = pending->search.id;
        run_search(history, std::move(*pending), request, listener, deadline);
    }
}

} // namespace pmubench
