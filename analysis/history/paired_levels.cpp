#include "analysis/history/paired_levels.h"

#include <algorithm>

namespace pmubench {

double PairedLevels::level_of_reference(TrackLevels& track, const std::string& commit, double otherwise) const {
    const auto [known, is_new] = track.of_reference.try_emplace(commit, otherwise);
    for (std::size_t i = is_new ? track.nights.size() : 0; i-- > 0;) {
        if (timeline_.nights[track.nights[i]].commit == commit) {
            return known->second = track.levels[i];
        }
    }
    return known->second;
}

void PairedLevels::add_night(std::size_t night, const std::vector<NightValue>& values) {
    std::map<std::size_t, std::pair<const std::string*, double>> ratios;
    const std::vector<PairedSeries> pairs = timeline_.pairs(night);
    for (const PairedSeries& series : pairs) {
        for (const ComparisonRow& row : series.rows) {
            for (const std::size_t track : timeline_.tracks_named(series.key, row.metric)) {
                if (row.ratio > 0.0 && !row.doubted) {
                    ratios[track] = {&series.reference, *row.ratio};
                }
            }
        }
    }
    for (const NightValue& value : values) {
        if (!value.value) {
            continue;
        }
        TrackLevels& track = tracks_[value.track];
        double level = *value.value * track.scale;
        if (const auto paired = ratios.find(value.track); paired != ratios.end() && *value.value > 0) {
            const auto [reference, ratio] = paired->second;
            level = level_of_reference(track, *reference, level / ratio) * ratio;
            track.scale = level / *value.value;
        }
        track.levels.push_back(level);
        track.nights.push_back(night);
    }
}

} // namespace pmubench
