#include "analysis/bisect/bisection.h"

#include <algorithm>

namespace pmubench {

std::string_view BisectTrial::purpose_name() const {
    switch (purpose) {
    case Purpose::step: return "step";
    case Purpose::confirm: return "confirm";
    case Purpose::profile: return "profile";
    case Purpose::range: break;
    }
    return "range";
}

std::string BisectTrial::task(std::size_t suspects) const {
    return purpose == Purpose::step ? std::to_string(suspects) + " left" : std::string(purpose_name());
}

std::string_view BisectTrial::verdict_name() const {
    return unusable == Unusable::neither ? name_of(verdict) : "skipped";
}

// A step that is within its threshold may still be far from unchanged.
std::string_view BisectTrial::verdict_in_words() const {
    if (purpose != Purpose::step || unusable != Unusable::neither || verdict == Verdict::inconclusive || !ratio) {
        return verdict_name();
    }
    return verdict == Verdict::regressed ? "over half" : "under half";
}

bool Bisection::convicts(const BisectTrial& trial) const {
    return std::ranges::any_of(culprits, [&](const Culprit& culprit) {
        return trial.purpose != BisectTrial::Purpose::step && trial.purpose != BisectTrial::Purpose::profile &&
               culprit.commit == trial.commit && culprit.last_good == trial.baseline && culprit.key == trial.key &&
               culprit.metric == trial.metric && culprit.ratio == trial.ratio;
    });
}

Outcome Bisection::outcome() const {
    if (!culprits.empty()) {
        return Outcome::regressed;
    }
    return state.outcome == Outcome::passed ? Outcome::passed : Outcome::inconclusive;
}

} // namespace pmubench
