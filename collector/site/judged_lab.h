#pragma once

#include "analysis/history/defined_timeline.h"
#include "analysis/verdict/policy.h"
#include "collector/site/site.h"

#include <deque>

namespace pmubench {

class StoredTimeline;

// A machine that has at least one night which is due.
struct SiteMachine {
    SiteMachine(const StoredTimeline& history, const SiteRequest& request, std::size_t place);
    SiteMachine(const SiteMachine&) = delete;
    SiteMachine& operator=(const SiteMachine&) = delete;

    const std::string& name() const { return timeline.machine; }
    std::span<const NightFinding> findings_about(const SeriesKey& key) const; // oldest first

    std::size_t number;
    const StoredTimeline& stored;
    DefinedTimeline timeline;
    std::span<const Night> nights;   // those that are due
    Result newest;                   // its followed figures
    GatePolicy policy;               // refers to `newest`
    std::vector<std::size_t> tracks; // those that are included
    std::map<SeriesKey, std::vector<NightFinding>> findings;
    std::vector<std::pair<std::size_t, std::string>> annotated, context_changes; // a night, and a text
};

// The machines of a history, with what `history check` says of their newest nights.
class JudgedLab {
  public:
    JudgedLab(HistoryStore& store, const SiteRequest& request);

    const std::string& file_name() const { return file_name_; } // of the database, without its folder
    const std::deque<SiteMachine>& machines() const { return machines_; }
    const Comparison& verdicts() const { return verdicts_; }
    std::span<const Annotation> annotations() const;              // oldest first
    std::string_view subject_of(const std::string& commit) const; // empty when it is not known
    // The rows of a series, and then those of its functions.
    std::span<const ComparisonRow* const> rows_of(const SiteMachine& machine, const SeriesKey& key) const;
    // A series as the verdicts name it.
    SeriesKey judged_key(const SiteMachine& machine, SeriesKey key) const;

  private:
    std::string file_name_;
    bool several_machines_ = false;
    std::deque<SiteMachine> machines_;
    std::map<std::string, CommitFacts> commits_;
    Comparison verdicts_;
    std::map<SeriesKey, std::vector<const ComparisonRow*>> rows_;
};

} // namespace pmubench
