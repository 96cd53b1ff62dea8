#include "analysis/history/attempts.h"

#include "analysis/verdict/paired.h"

#include <algorithm>

namespace pmubench {
namespace {

// Whether the newest measurement ends the matter.
bool is_conclusive_attempt(std::span<const AttemptSays> attempts) {
    const auto count = [&](AttemptSays says) { return std::ranges::count(attempts, says); };
    switch (attempts.back()) {
    case AttemptSays::same: return count(AttemptSays::same) > count(AttemptSays::worse);
    case AttemptSays::worse:
    case AttemptSays::better: return count(attempts.back()) >= 2;
    case AttemptSays::unclear: return false;
    case AttemptSays::certain: break;
    }
    return true;
}

} // namespace

AttemptSays attempt_says(std::span<const ComparisonRow> rows) {
    bool worse = false, better = false, unclear = false, certain = false;
    for (const ComparisonRow& row : rows) {
        if (!row.gated) {
            continue;
        }
        const bool is_exact = row.basis == Basis::status || row.basis == Basis::exact;
        if (row.verdict == Verdict::regressed) {
            (is_exact ? certain : worse) = true;
        } else if (row.verdict == Verdict::inconclusive || row.verdict == Verdict::removed) {
            (may_yet_settle(row) ? unclear : certain) = true;
        }
        better = better || row.verdict == Verdict::improved;
    }
    if (certain || worse) {
        return certain ? AttemptSays::certain : AttemptSays::worse;
    }
    return unclear ? AttemptSays::unclear : better ? AttemptSays::better : AttemptSays::same;
}

bool needs_another_attempt(std::span<const AttemptSays> attempts, bool fixed_runs) {
    const bool is_given_up = fixed_runs && attempts.front() == AttemptSays::unclear;
    return attempts.size() < most_attempts && !is_given_up && !is_conclusive_attempt(attempts);
}

std::size_t standing_attempt(std::span<const AttemptSays> attempts) {
    if (is_conclusive_attempt(attempts)) {
        return attempts.size() - 1;
    }
    // A regression that nothing contradicts stands. One that is contradicted leaves the night unclear, if it can.
    const auto has = [&](AttemptSays says) { return std::ranges::count(attempts, says) > 0; };
    const bool is_disputed = has(AttemptSays::worse) && (has(AttemptSays::same) || has(AttemptSays::better));
    for (const AttemptSays says :
         {is_disputed ? AttemptSays::unclear : AttemptSays::worse, AttemptSays::worse, AttemptSays::better}) {
        if (const auto found = std::ranges::find(attempts, says); found != attempts.end()) {
            return static_cast<std::size_t>(found - attempts.begin());
        }
    }
    return attempts.size() - 1;
}

} // namespace pmubench
