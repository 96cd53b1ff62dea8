#include "analysis/history/findings.h"

#include <algorithm>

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
        for (; mark.standing == Standing::clear && first_open < found.size(); ++first_open) {
            if (found[first_open].verdict == Verdict::regressed) {
                found[first_open].status = NightFinding::Status::fixed;
                found[first_open].closed = *mark.night;
            }
        }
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
            if (mark.becomes_reference) {
                reference.commit = timeline.nights[*mark.night].commit;
                moved_by = mark.result;
            } else if (moved_by == 0 && reference.commit.empty()) {
                reference.commit = commits[mark.reference]; // it came from another machine, or from a removed night
            }
        }
    }
    for (const Acceptance& acceptance : timeline.acceptances) {
        const std::string& commit = timeline.nights[acceptance.night].commit;
        if (acceptance.last_result >= moved_by && !commit.empty() && acceptance.covers(key)) {
            reference.commit = commit;
        }
    }
    reference.last_clear = reference.commit;
    for (const NightlyLog::Mark& mark : marks) {
        if (mark.night && *mark.night < due && mark.standing == Standing::clear &&
            commits[mark.reference] == reference.commit) {
            reference.last_clear = timeline.nights[*mark.night].commit;
        }
    }
    return reference.commit.empty() ? std::nullopt : std::optional(reference);
}

} // namespace

std::vector<NightFinding> findings_of(const Timeline& timeline) {
    std::vector<NightFinding> all;
    for (const auto& entry : timeline.nightly_log().series) {
        for (NightFinding& finding : findings_of_series(entry.second, timeline.due_nights())) {
            if (finding.verdict == Verdict::regressed) {
                accept_if_pinned(finding, timeline);
            }
            all.push_back(std::move(finding));
        }
    }
    std::ranges::stable_sort(all, {}, &NightFinding::night);
    return all;
}

std::map<SeriesKey, SeriesReference> references_of(const Timeline& timeline) {
    const NightlyLog& log = timeline.nightly_log();
    std::map<SeriesKey, SeriesReference> references;
    const auto look_up = [&](const SeriesKey& key, const NightlyMarks& marks) {
        if (std::optional<SeriesReference> reference = reference_of_series(timeline, key, marks, log.commits)) {
            references.emplace(key, std::move(*reference));
        }
    };
    for (const auto& [key, marks] : log.series) {
        look_up(key, marks);
    }
    // A lab that has pinned a night of `history add` starts from that.
    for (const Track& track : timeline.tracks()) {
        if (!track.key.is_function() && !log.series.contains(track.key) && !references.contains(track.key)) {
            look_up(track.key, {});
        }
    }
    return references;
}

} // namespace pmubench
