#include "analysis/history/replay.h"

#include <algorithm>

namespace pmubench {
namespace {

// For each track, the first night that no pin has accepted.
std::vector<std::size_t> first_nights_after_pins(const Timeline& timeline) {
    std::vector<std::size_t> first;
    for (const std::size_t track : timeline.all_tracks()) {
        const std::optional<std::size_t> pin = timeline.accepted_night(track);
        first.push_back(pin ? *pin + 1 : 0);
    }
    return first;
}

std::span<const Episode> episodes_of_track(const std::vector<Episode>& episodes, std::size_t track) {
    const auto range = std::equal_range(episodes.begin(), episodes.end(), Episode{track},
                                        [](const Episode& a, const Episode& b) { return a.track < b.track; });
    return {range.first, range.second};
}

} // namespace

std::vector<std::vector<Episode>> episodes_before(const Timeline& timeline, std::size_t night) {
    std::vector<std::vector<Episode>> open(timeline.tracks().size());
    const std::vector<std::size_t> first = first_nights_after_pins(timeline);
    std::vector<std::size_t> unaccepted = timeline.all_tracks();
    std::erase_if(unaccepted, [&](std::size_t track) { return night <= first[track]; });
    if (!unaccepted.empty()) {
        for (const Episode& episode : timeline.episodes(night - 1, unaccepted)) {
            open[episode.track].push_back(episode);
        }
    }
    return open;
}

void replay_nights(const Timeline& timeline, std::vector<std::size_t> tracks, std::size_t first_changed,
                   std::size_t last_changed, const ReplaceEpisodes& replace) {
    const std::vector<std::size_t> first = first_nights_after_pins(timeline);
    const std::size_t start = std::max(first_changed, first.empty() ? 0 : std::ranges::min(first));
    Windows windows = points_before(timeline, tracks, start, rule_window);
    std::vector<std::vector<Episode>> open = episodes_before(timeline, start);

    for (std::size_t night = start; night < timeline.nights.size() && !tracks.empty(); ++night) {
        for (const NightValue& value : timeline.values(night, tracks)) {
            if (value.value) {
                std::vector<NightPoint>& window = windows[value.track];
                if (window.size() == rule_window) {
                    window.erase(window.begin());
                }
                window.push_back(value.point(night));
                const auto pin = first[value.track] == 0 ? std::nullopt : std::optional(first[value.track] - 1);
                advance_episodes(open[value.track], value.track, {window, timeline.tracks()[value.track].info, pin});
            }
        }
        const std::vector<Episode> stale = timeline.episodes(night, tracks);
        std::vector<Episode> fresh;
        for (const std::size_t track : tracks) {
            fresh.insert(fresh.end(), open[track].begin(), open[track].end());
        }
        if (fresh != stale) {
            replace(night, stale, fresh);
        }
        std::erase_if(tracks, [&](std::size_t track) {
            const bool past_the_changes = timeline.tracks()[track].last_time < timeline.nights[night].time ||
                                          windows[track].empty() || windows[track].front().night > last_changed;
            return night > last_changed && past_the_changes &&
                   std::ranges::equal(open[track], episodes_of_track(stale, track));
        });
    }
}

} // namespace pmubench
