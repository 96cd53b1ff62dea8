#include "analysis/stats/shards.h"

#include "analysis/base/text.h"

#include <fmt/core.h>

#include <set>

namespace pmubench {

void join_shards(const std::vector<Result>& parts, Result& merged) {
    constexpr std::string_view remedy = "merge the results of all shards";
    constexpr double most_shards = 100'000;
    std::set<std::string_view> held, counts;
    for (const Result& part : parts) {
        const std::vector<std::string_view> halves = split(value_of(part.context.details, shard_detail), '/');
        if (halves.size() != 2) {
            return;
        }
        const std::vector<std::string_view> numbers = split(halves[0], ',');
        held.insert(numbers.begin(), numbers.end());
        counts.insert(halves[1]);
    }
    const double count = parse_number(*counts.begin()).value_or(0);
    if (counts.size() > 1 || held.size() == 1 || count < 1 || count > most_shards) { // repeats of one shard stay one
        return;
    }
    std::vector<std::string> present, missing;
    for (int shard = 1; shard <= static_cast<int>(count); ++shard) {
        (held.contains(std::to_string(shard)) ? present : missing).push_back(std::to_string(shard));
    }
    merged.context.details[shard_detail] = fmt::format("{}/{}", join(present, ","), *counts.begin());
    std::erase_if(merged.notes, [&](const Note& note) { return note.message.ends_with(remedy); });
    if (!missing.empty()) {
        merged.notes.push_back({"not-measured", fmt::format("of {} shards, these are missing: {}; {}", *counts.begin(),
                                                            join(missing, ", "), remedy)});
    }
}

} // namespace pmubench
