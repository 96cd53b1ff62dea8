#include "collector/site/judged_lab.h"

#include "analysis/history/findings.h"
#include "analysis/history/history_notes.h"
#include "analysis/history/intake.h"
#include "analysis/io/history/store.h"
#include "analysis/model/functions.h"

#include <array>
#include <filesystem>
#include <fmt/core.h>

namespace pmubench {

SiteMachine::SiteMachine(const StoredTimeline& history, const SiteRequest& request, std::size_t place)
    : number(place), stored(history), timeline(history, request.view.definitions),
      nights(std::span(history.nights).first(history.due_nights())),
      newest(followed_figures(history.result(nights.size() - 1), request.view.definitions)),
      policy(request.gate, {&newest}), tracks(timeline.included_tracks(request.view.includes, newest.design)) {
    for (NightFinding& finding : findings_of(history)) {
        findings[finding.key].push_back(std::move(finding));
    }
    std::map<std::string_view, std::size_t> first_nights;
    Night known; // a night that does not say has changed nothing
    for (std::size_t night = 0; night < nights.size(); ++night) {
        first_nights.emplace(nights[night].commit, night);
        for (Note& note : notes_on_context(std::array{known, nights[night]})) {
            context_changes.emplace_back(night, std::move(note.message));
        }
        for (const auto field : {&Night::cpu, &Night::kernel, &Night::privilege}) {
            known.*field = (nights[night].*field).empty() ? known.*field : nights[night].*field;
        }
    }
    for (const Annotation& annotation : history.annotations) {
        if (const auto night = first_nights.find(annotation.commit); night != first_nights.end()) {
            annotated.emplace_back(night->second, annotation.text);
        }
    }
}

std::span<const NightFinding> SiteMachine::findings_about(const SeriesKey& key) const {
    const auto found = findings.find(key);
    return found == findings.end() ? std::span<const NightFinding>() : found->second;
}

JudgedLab::JudgedLab(HistoryStore& store, const SiteRequest& request)
    : file_name_(std::filesystem::path(store.path()).filename()), commits_(store.commits()) {
    std::vector<std::string> names = store.machines();
    if (names.empty()) {
        throw Error(fmt::format("{}: holds no results; 'pmubench history add' stores one", store.path()));
    }
    if (!request.machine.empty()) {
        require_machine(request.machine, names);
        names = {request.machine};
    }
    several_machines_ = names.size() > 1;
    HistoryCheck check(request.gate, request.view, several_machines_);
    for (const std::string& name : names) {
        const StoredTimeline& timeline = store.timeline(name);
        check.judge_newest(timeline);
        if (timeline.due_nights() > 0) {
            machines_.emplace_back(timeline, request, machines_.size());
        }
    }
    verdicts_ = std::move(check).finish();
    for (const ComparisonRow& row : verdicts_.rows) {
        rows_[*row.key].push_back(&row);
        if (row.key->is_function()) {
            rows_[program_key(*row.key)].push_back(&row);
        }
    }
}

std::span<const Annotation> JudgedLab::annotations() const {
    return machines_.empty() ? std::span<const Annotation>() : machines_.front().stored.annotations;
}

std::string_view JudgedLab::subject_of(const std::string& commit) const {
    const auto found = commits_.find(commit);
    return found == commits_.end() ? std::string_view() : found->second.subject;
}

SeriesKey JudgedLab::judged_key(const SiteMachine& machine, SeriesKey key) const {
    if (several_machines_) {
        key.labels.emplace(labels::machine, machine.name());
    }
    return key;
}

std::span<const ComparisonRow* const> JudgedLab::rows_of(const SiteMachine& machine, const SeriesKey& key) const {
    const auto found = rows_.find(judged_key(machine, key));
    return found == rows_.end() ? std::span<const ComparisonRow* const>() : found->second;
}

} // namespace pmubench
