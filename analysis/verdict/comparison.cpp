#include "analysis/verdict/comparison.h"

#include <array>

namespace pmubench {

std::string_view name_of(Verdict verdict) {
    constexpr std::array names{"regressed", "improved", "unchanged", "inconclusive",
                               "added",     "removed",  "changed",   "suspect"};
    return names.at(static_cast<std::size_t>(verdict));
}

std::string_view name_of(Basis basis) {
    constexpr std::array names{"paired", "separate", "history", "exact", "single", "status"};
    return names.at(static_cast<std::size_t>(basis));
}

std::string_view name_of(Outcome outcome) {
    constexpr std::array names{"passed", "regressed", "failed", "inconclusive"};
    return names.at(static_cast<std::size_t>(outcome));
}

ExitCode exit_code(Outcome outcome, const GateOptions& options) {
    switch (outcome) {
    case Outcome::regressed: return ExitCode::regressed;
    case Outcome::failed: return ExitCode::failed;
    case Outcome::inconclusive: return options.allow_inconclusive ? ExitCode::passed : ExitCode::inconclusive;
    case Outcome::passed: break;
    }
    return ExitCode::passed;
}

std::optional<double> ComparedPath::ratio_at(double change) const {
    return baseline > 0 ? std::optional(std::max(1 + change / baseline, 0.0)) : std::nullopt;
}

std::string ComparedPath::brief() const {
    constexpr std::size_t callers = 2;
    constexpr std::size_t callees = 3;
    std::string text;
    for (std::size_t at = focus - std::min(focus, callers); at < std::min(frames.size(), focus + callees + 1); ++at) {
        text += (text.empty() ? "" : " > ") + frames[at];
    }
    return text;
}

} // namespace pmubench
