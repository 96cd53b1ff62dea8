#include "collector/cli/commands/trial_line.h"

#include "analysis/base/text.h"
#include "analysis/report/document/numbers.h"
#include "analysis/report/document/width.h"

#include <fmt/core.h>

namespace pmubench {

std::string trial_line(const BisectTrial& trial, const std::string& subject, std::size_t suspects) {
    constexpr std::size_t subject_width = 30;
    return printable(
        fmt::format("[{}] {} {}: {} {} {}{} against {}{}", trial.task(suspects), short_commit(trial.commit),
                    elide(printable(subject), subject_width), trial.key.title(), trial.metric, trial.verdict_in_words(),
                    trial.ratio ? " (" + format_change(*trial.ratio) + ")" : "", short_commit(trial.baseline),
                    trial.unusable == BisectTrial::Unusable::neither ? "" : ": " + trial.remark));
}

} // namespace pmubench
