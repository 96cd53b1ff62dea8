#pragma once

#include "analysis/history/findings.h"
#include "analysis/verdict/policy.h"

namespace pmubench {

// What `check` says of a night that `nightly` measured: the verdicts against the references, and what is still open.
class PairedVerdicts {
  public:
    // `night` is the newest, or else lies past the end and has no pairs.
    PairedVerdicts(const Timeline& timeline, std::size_t night);

    bool has_reference(const SeriesKey& key) const { return series_.contains(key); }
    bool has_row(const ComparisonRow& row) const;
    // Also starts the list of culprits, if this is a night of `nightly`.
    void name_commits(Comparison& comparison) const;
    // Puts them in place of the rows that the nights before would give.
    void overrule(Comparison& comparison, const GatePolicy& policy, const GateOptions& gate) const;

  private:
    void add_series(Comparison& comparison, std::span<const ComparisonRow> by_history, const GatePolicy& policy,
                    const GateOptions& gate) const;
    void keep_open(std::span<ComparisonRow> rows, Comparison& comparison) const;

    const Timeline& timeline_;
    std::string commit_;
    bool is_nightly_ = false;
    std::map<SeriesKey, PairedSeries> series_;
    std::map<SeriesKey, SeriesReference> references_;
    std::map<SeriesKey, std::vector<NightFinding>> regressions_; // oldest first
    std::map<std::string, std::size_t> first_named_;             // the culprits, numbered night by night
};

} // namespace pmubench
