#pragma once

#include "analysis/verdict/comparison.h"
#include "analysis/verdict/culprit.h"

// What `nightly` keeps of a night beside its absolute values.
namespace pmubench {

// How a series stood to its reference. It is `unknown` where the night could not tell.
enum class Standing : std::uint8_t { unknown, clear, regressed };

struct PairedSeries {
    SeriesKey key;
    std::string reference; // the commit that it was interleaved with; empty when there was none
    bool becomes_reference = false;
    Standing standing = Standing::unknown;
    std::vector<ComparisonRow> rows; // against the reference, each without a key and without columns
    bool is_new = false;             // it had no reference, though a rename may yet give it a past
};

struct CommitFacts {
    std::string subject, author;
};

// A bisection, which the findings of one night share if they lie between the same commits.
struct CulpritSearch {
    std::int64_t id = 0;
    std::string good, bad;
    std::string state; // of the bisection, as text; empty before its first measurement
    bool finished = false;
};

// A change of one series, on the night that first showed it.
struct NightFinding {
    enum class Status : std::uint8_t { open, fixed, accepted };

    SeriesKey key;
    std::string metric;                     // the one that shows it best
    Verdict verdict = Verdict::regressed;   // or `improved`
    std::string good, bad;                  // it came after the first commit, and no later than the second
    std::optional<double> ratio, low, high; // against the reference
    std::vector<Culprit> culprits;          // oldest first
    std::string remark;                     // such as why there is no culprit

    // These are given by the history.
    std::int64_t id = 0;
    std::optional<std::int64_t> search; // the id of its search, while that is unfinished
    std::size_t night = 0;
    Status status = Status::open; // an improvement is accepted by itself
    std::size_t closed = 0;       // the night that fixed it, or that was accepted
    std::string reason;           // of the acceptance
};

struct PairedNight {
    std::vector<PairedSeries> series; // one for each series of the result
    std::vector<NightFinding> findings;
};

// All nights of `nightly` on one machine, without their rows.
struct NightlyLog {
    struct Mark {
        std::int64_t result = 0;
        std::optional<std::size_t> night; // none when the result is removed
        std::size_t reference = 0;        // in `commits`
        bool becomes_reference = false;
        Standing standing = Standing::unknown;
        bool is_new = false;
        std::vector<NightFinding> findings;
    };
    std::map<SeriesKey, std::vector<Mark>> series; // oldest first
    std::vector<std::string> commits;
};

} // namespace pmubench
