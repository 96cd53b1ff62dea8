#include "analysis/history/findings.h"

#include <algorithm>
#include <cmath>

namespace pmubench {
namespace {

using NightlyMarks = std::vector<NightlyLog::Mark>;

void accept_if_pinned(NightFinding& finding, const Timeline& timeline) {
    for (const Acceptance& acceptance : timeline.acceptances) {
        const bool comes_first = finding.status == NightFinding::Status::open || acceptance.night < finding.closed;
        if (acceptance.night >= finding.night && comes_first && acceptance.covers(finding.key)) {
            finding.status = NightFinding::Status::accepted;
            finding.closed = acceptance.night;
            finding.reason = acceptance.reason;
        }
    }
}

bool is_about_a_state(const NightFinding& finding) {
    return finding.metric == metrics::exec_status || finding.metric == metrics::compile_status;
}

std::vector<NightFinding> findings_of_series(const NightlyMarks& marks, std::size_t due) {
    std::vector<NightFinding> found;
    // What a removed night found holds if the next night that can tell shows a regression too.
    std::vector<NightFinding> orphans;
    std::size_t first_open = 0;
    for (const NightlyLog::Mark& mark : marks) {
        if (!mark.night) {
            std::ranges::copy_if(mark.findings, std::back_inserter(orphans),
                                 [](const NightFinding& finding) { return finding.verdict == Verdict::regressed; });
            continue;
        }
        if (*mark.night >= due) {
            break;
        }
        // Only a benchmark that builds and runs again can be found slower.
        const bool works = !std::ranges::all_of(mark.findings, is_about_a_state);
        for (NightFinding& earlier : std::span(found).subspan(first_open)) {
            if (earlier.status == NightFinding::Status::open &&
                (mark.standing == Standing::clear || (works && is_about_a_state(earlier)))) {
                earlier.status = NightFinding::Status::fixed;
                earlier.closed = *mark.night;
            }
        }
        first_open = mark.standing == Standing::clear ? found.size() : first_open;
        const bool inherits = mark.standing == Standing::regressed && mark.findings.empty();
        for (NightFinding finding : inherits ? orphans : mark.findings) {
            finding.night = finding.closed = *mark.night;
            finding.status =
                finding.verdict == Verdict::regressed ? NightFinding::Status::open : NightFinding::Status::accepted;
            found.push_back(std::move(finding));
        }
        if (mark.standing != Standing::unknown) {
            orphans.clear();
        }
    }
    return found;
}

std::optional<SeriesReference> reference_of_series(const Timeline& timeline, const SeriesKey& key,
                                                   const NightlyMarks& marks, const std::vector<std::string>& commits) {
    SeriesReference reference;
    std::int64_t moved_by = 0;
    const std::size_t due = timeline.due_nights();
    for (const NightlyLog::Mark& mark : marks) {
        if (mark.night && *mark.night < due) {
            reference.time = timeline.nights[*mark.night].time;
            if (mark.becomes_reference && (!mark.is_new || reference.commit.empty())) {
                reference.commit = timeline.nights[*mark.night].commit;
                moved_by = mark.result;
            } else if (moved_by == 0 && reference.commit.empty()) {
                reference.commit = commits[mark.reference]; // it came from another machine, or from a removed night
            }
        }
    }
    for (std::size_t i = 0; i < timeline.acceptances.size(); ++i) {
        const Acceptance& acceptance = timeline.acceptances[i];
        const std::string& commit = timeline.nights[acceptance.night].commit;
        if (acceptance.last_result >= moved_by && !commit.empty() && acceptance.covers(key)) {
            reference.commit = commit;
            reference.pin = i;
        }
    }
    reference.last_clear = reference.commit;
    for (const NightlyLog::Mark& mark : marks) {
        if (mark.night && *mark.night < due && mark.standing != Standing::unknown &&
            commits[mark.reference] == reference.commit) {
            (mark.standing == Standing::clear ? reference.last_clear : reference.last_regressed) =
                timeline.nights[*mark.night].commit;
        }
    }
    return reference.commit.empty() ? std::nullopt : std::optional(reference);
}

bool has_worked_in(const Timeline& timeline, const std::vector<std::size_t>& tracks, std::size_t night) {
    const std::vector<NightValue> values = timeline.values(night, tracks);
    return !values.empty() && std::ranges::none_of(values, [&](const NightValue& value) {
        return timeline.tracks()[value.track].info.unit == units::state && value.value == Reading::of(State::fail).raw;
    });
}

// Of a series that only `history add` has stored: its newest night, or the last before a regression that is still open.
std::string commit_to_start_from(const Timeline& timeline, const std::vector<std::size_t>& tracks) {
    const std::size_t due = timeline.due_nights();
    const double usual_threshold = std::log1p(0.02);
    std::size_t end = due;
    for (const Episode& episode : due == 0 ? std::vector<Episode>{} : timeline.episodes(due - 1, tracks)) {
        if (timeline.tracks()[episode.track].info.gated && episode.lowest <= usual_threshold &&
            usual_threshold < episode.highest) {
            end = std::min(end, episode.since);
        }
    }
    while (end > 0 && !has_worked_in(timeline, tracks, end - 1)) {
        --end;
    }
    return end == 0 ? "" : timeline.nights[end - 1].commit;
}

} // namespace

std::vector<NightFinding> findings_of(const Timeline& timeline) {
    std::vector<NightFinding> all;
    for (const auto& entry : timeline.nightly_log().series) {
        for (NightFinding& finding : findings_of_series(entry.second, timeline.due_nights())) {
            if (finding.verdict == Verdict::regressed) {
                accept_if_pinned(finding, timeline);
            }
            finding.search = finding.status == NightFinding::Status::open ? finding.search : std::nullopt;
            all.push_back(std::move(finding));
        }
    }
    std::ranges::stable_sort(all, {}, &NightFinding::night);
    return all;
}

std::map<SeriesKey, SeriesReference> references_of(const Timeline& timeline) {
    const NightlyLog& log = timeline.nightly_log();
    std::map<SeriesKey, SeriesReference> references;
    std::map<SeriesKey, std::vector<std::size_t>> tracks;
    for (const std::size_t track : timeline.all_tracks()) {
        if (!timeline.tracks()[track].key.is_function()) {
            tracks[timeline.tracks()[track].key].push_back(track);
        }
    }
    const NightlyMarks none;
    for (const auto& [key, own] : tracks) {
        const auto marks = log.series.find(key);
        const bool is_known = marks != log.series.end();
        std::optional<SeriesReference> reference =
            reference_of_series(timeline, key, is_known ? marks->second : none, log.commits);
        if (reference && reference->pin) {
            reference->has_worked =
                is_known && has_worked_in(timeline, own, timeline.acceptances[*reference->pin].night);
        }
        if (const std::string start = reference || is_known ? "" : commit_to_start_from(timeline, own);
            !start.empty()) {
            reference = {.commit = start, .last_clear = start, .has_worked = false};
        }
        if (reference) {
            references.emplace(key, std::move(*reference));
        }
    }
    return references;
}

} // namespace pmubench
