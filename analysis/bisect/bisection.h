#pragma once

#include "analysis/verdict/comparison.h"

namespace pmubench {

// One figure of one commit, measured against another commit.
struct BisectTrial {
    enum class Purpose : std::uint8_t { range, step, confirm, profile };
    enum class Unusable : std::uint8_t { neither, baseline, candidate };

    Purpose purpose = Purpose::range;
    std::string baseline, commit;
    SeriesKey key;
    std::string metric, unit;
    Unusable unusable = Unusable::neither;
    Verdict verdict = Verdict::inconclusive;
    std::optional<double> difference, ratio, low, high, threshold;
    std::string remark;
    Explanation profile;

    std::string_view purpose_name() const;
    std::string task(std::size_t suspects) const; // for progress: "16 left", or the purpose
    std::string_view verdict_name() const;        // "skipped" when a side is unusable
    std::string_view verdict_in_words() const;    // as `verdict_name`, but a step is "over half" or "under half"
    bool operator==(const BisectTrial&) const = default;
};

// All that a search has learnt. Given this again, it goes on where it stopped.
struct BisectState {
    std::string good, bad;          // whole hashes
    std::optional<Outcome> outcome; // of BAD against GOOD, once that is measured
    std::vector<Note> notes;        // of that comparison
    std::vector<BisectTrial> trials;
    bool operator==(const BisectState&) const = default;
};

// The report of `bisect`.
struct Bisection {
    BisectState state;
    Labels subjects;               // of the commits in its trials
    std::size_t commits = 0;       // in GOOD..BAD
    std::vector<Culprit> culprits; // oldest first
    std::vector<Culprit> creeps;   // each is the end of a stretch that got worse little by little
    std::vector<Note> notes;
    bool finished = true;

    bool convicts(const BisectTrial& trial) const; // whether it is the one that confirmed a culprit
    Outcome outcome() const;                       // never `failed`
};

} // namespace pmubench
