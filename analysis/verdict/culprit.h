#pragma once

#include "analysis/model/series_key.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace pmubench {

enum class Verdict : std::uint8_t;

// What a function, or a call path, cost before and after a commit.
struct ProfileChange {
    std::vector<std::string> frames; // outermost first; a function has only one
    std::string metric, unit;
    double baseline = 0, candidate = 0;
    Verdict verdict{};
    bool operator==(const ProfileChange&) const = default;
};

// From a profiled comparison, the largest difference first.
struct Explanation {
    std::vector<ProfileChange> functions, paths;
    bool operator==(const Explanation&) const = default;
};

// A commit that made one benchmark worse. It refers to nothing else, so any report can carry it.
struct Culprit {
    std::string commit, subject, author;
    std::string last_good;
    std::vector<std::string> candidates; // every commit that it could be, oldest first; `commit` is the last
    SeriesKey key;
    std::string metric;
    std::optional<double> ratio, low, high; // against `last_good`; none for a failure, or a change from zero
    std::string remark;                     // such as the cause of a failure
    Explanation profile;
    bool operator==(const Culprit&) const = default;
};

} // namespace pmubench
