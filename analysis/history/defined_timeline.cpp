#include "analysis/history/defined_timeline.h"

#include "analysis/history/intake.h"
#include "analysis/history/replay.h"
#include "analysis/model/functions.h"

#include <algorithm>

namespace pmubench {
namespace {

template <class OfTrack>
std::vector<OfTrack> with_further(std::vector<OfTrack> found, const std::vector<OfTrack>& further,
                                  std::span<const std::size_t> wanted) {
    std::copy_if(further.begin(), further.end(), std::back_inserter(found),
                 [&](const OfTrack& item) { return std::binary_search(wanted.begin(), wanted.end(), item.track); });
    return found;
}

} // namespace

DefinedTimeline::DefinedTimeline(const Timeline& stored, const std::vector<Definition>& definitions)
    : Timeline(stored), stored_(stored), values_(nights.size()), episodes_(nights.size()) {
    const auto is_stored = [&](const Definition& definition) {
        return std::any_of(tracks().begin(), tracks().end(), [&](const Track& track) {
            return track.metric == definition.name && track.info.formula == definition.info.formula;
        });
    };
    if (nights.empty() || std::all_of(definitions.begin(), definitions.end(), is_stored)) {
        return;
    }
    for (std::size_t night = 0; night < nights.size(); ++night) {
        derive_night(night, definitions);
    }
    std::vector<std::size_t> further = all_tracks();
    further.erase(further.begin(), further.begin() + static_cast<std::ptrdiff_t>(stored.tracks().size()));
    replay_nights(*this, further, 0, nights.size() - 1,
                  [&](std::size_t night, const std::vector<Episode>&, const std::vector<Episode>& open) {
                      episodes_[night] = open;
                  });
}

void DefinedTimeline::derive_night(std::size_t night, const std::vector<Definition>& definitions) {
    Result measured = stored_.result(night);
    // As a result's own formulas, they are passed over in a night that lacks their inputs, rather than refused.
    for (const Definition& definition : definitions) {
        measured.metrics[definition.name] = definition.info;
    }
    measured = followed_figures(std::move(measured));
    const NightEvidence evidence(measured.notes);
    for (const Series& series : FlatSeries(measured)) {
        for (const Column& column : series.columns) {
            const Track track = Track::of(measured, series, column, evidence);
            if (!stored_.find_track(track)) {
                values_[night].push_back(record(track, column, evidence, nights[night].time));
            }
        }
    }
    std::sort(values_[night].begin(), values_[night].end(),
              [](const NightValue& a, const NightValue& b) { return a.track < b.track; });
}

std::vector<NightValue> DefinedTimeline::values(std::size_t night, std::span<const std::size_t> wanted) const {
    return with_further(stored_.values(night, stored_among(wanted)), values_[night], wanted);
}

std::vector<Episode> DefinedTimeline::episodes(std::size_t night, std::span<const std::size_t> wanted) const {
    return with_further(stored_.episodes(night, stored_among(wanted)), episodes_[night], wanted);
}

std::span<const std::size_t> DefinedTimeline::stored_among(std::span<const std::size_t> wanted) const {
    return {wanted.begin(), std::lower_bound(wanted.begin(), wanted.end(), stored_.tracks().size())};
}

} // namespace pmubench
