#pragma once

#include "analysis/history/attempts.h"
#include "analysis/history/findings.h"
#include "collector/engine/nightly/night_folder.h"
#include "collector/engine/planned_request.h"

namespace pmubench {

struct MeasuredNight {
    Result result;                            // tonight's side alone
    std::map<SeriesKey, PairedSeries> series; // by their keys without the label `machine`; see `judge_paired_night`
    Comparison profiles;                      // the rows of functions, which are not stored
};

// Interleaves each series with its reference, those of one reference in one request, and again where that is in doubt.
class NightMeasurer {
  public:
    using References = std::map<SeriesKey, SeriesReference>;
    // The request has tonight's commit as both its sources, or no sources.
    NightMeasurer(const PlannedRequest& request, const References& references, const NightFolder& folder)
        : request_(request), references_(references), folder_(folder) {}

    // Nothing after an interrupt.
    std::optional<MeasuredNight> measure() &&;

  private:
    struct Round {
        Result result;
        Comparison comparison;
    };
    struct Attempts {
        std::vector<const Round*> rounds;
        std::vector<AttemptSays> says;
        std::vector<PairedSeries> pairs;
    };

    std::map<std::string, TitleChoice> groups();
    void measure_group(const std::string& reference, TitleChoice choice);
    const Round& measure_round(const std::string& reference, const TitleChoice& choice, std::size_t attempt);
    PairedSeries pair_of(const Round& round, const Series& candidate, const std::string& reference);
    Result chosen_from(const Round& round, Comparison& profiles) const;
    bool is_chosen(const Round& round, const SeriesKey& key) const;

    const PlannedRequest& request_;
    const References& references_;
    const NightFolder& folder_;
    std::set<std::string> lost_commits_;
    std::vector<std::shared_ptr<Round>> rounds_;
    std::map<SeriesKey, Attempts> attempts_;
    std::vector<SeriesKey> order_;
    std::vector<Note> notes_;
};

} // namespace pmubench
