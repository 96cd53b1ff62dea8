#include "collector/measure/hooks.h"

#include "collector/system/shell_words.h"

#include <fmt/core.h>

#include <algorithm>

namespace pmubench {

Attempt Hooks::set_up() {
    Attempt attempt = interrupted() ? Setback{} : execute("setup", workload_.setup);
    is_set_up_ = !attempt;
    return attempt;
}

std::optional<Failure> Hooks::clean_up() {
    return is_set_up_ ? execute("cleanup", workload_.cleanup, 0, true).value_or(Setback{}).failure : std::nullopt;
}

Attempt Hooks::execute(const char* option, const std::string& script, std::size_t run, bool after_interrupt) {
    if (script.empty()) {
        return std::nullopt;
    }
    Launch hook{.process = workload_.beside(shell_command(script)), .after_interrupt = after_interrupt};
    const auto variant = workload_.key.labels.find(labels::variant);
    hook.process.environment["PMUBENCH_VARIANT"] = variant != workload_.key.labels.end() ? variant->second : "";
    hook.process.environment["PMUBENCH_RUN"] = std::to_string(run);
    hook.process.show_output = options_.show_output;
    if (workload_.timeout) { // a hook may well take longer than a run, but not for ever
        hook.process.timeout = std::max(*workload_.timeout, options_.max_time);
    }
    const Execution execution = spawner_.run(hook);
    if (execution.ending.succeeded()) {
        return std::nullopt;
    }
    if (execution.ending.kind == Ending::Kind::interrupted) {
        return Setback{};
    }
    return Setback{Failure{0, fmt::format("the {} command {}", option, describe(execution.ending, hook.process)),
                           execution.output.error_tail},
                   true};
}

} // namespace pmubench
