#include "collector/cli/commands/measuring.h"
#include "collector/system/shell_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

namespace pmubench {
namespace {

struct RunSettings {
    RequestOptions shared;
    std::string baseline;
    ReadOptions reading;
};

std::vector<std::string> command_to_run(const Invocation& invocation) {
    if (!invocation.command.empty() && !invocation.operands.empty()) {
        throw Error(fmt::format("'{}' is not an option; the whole command goes after '--'", invocation.operands[0]));
    }
    if (invocation.command.empty() && invocation.operands.empty()) {
        throw Error("run needs a command: pmubench run [OPTIONS] -- COMMAND [ARG...]");
    }
    // In `run sort -o sorted data`, the option is more likely the command's than ours.
    if (!std::equal(invocation.operands.rbegin(), invocation.operands.rend(), invocation.arguments.rbegin())) {
        throw Error(fmt::format("the options after '{}' could be its own or pmubench's; write pmubench run [OPTIONS] "
                                "-- COMMAND [ARG...]",
                                invocation.operands.front()));
    }
    return invocation.command.empty() ? invocation.operands : invocation.command;
}

Suite suite_to_run(RequestOptions& shared, const Invocation& invocation) {
    if (!shared.suite_path.empty()) {
        return shared.read_suite(invocation, RequestOptions::Sides::one);
    }
    std::vector<Note> notes;
    Workload workload = shared.workload.for_variants(1, notes).front();
    workload.command = command_to_run(invocation);
    if (workload.key.benchmark.empty()) {
        workload.key.benchmark = quote_words(workload.command);
    }
    return shared.suite_of({workload}, notes);
}

Request request_of_run(RunSettings& settings, const Invocation& invocation) {
    RequestOptions& shared = settings.shared;
    shared.read_defaults();
    Request request = shared.request_for(suite_to_run(shared, invocation), invocation);
    request.gate.filtered = !request.part.includes.empty();
    if (!settings.baseline.empty()) {
        shared.output.check({settings.baseline});
        Result baseline = read_result(settings.baseline, settings.reading);
        shared.view.apply(baseline);
        request.baseline = std::make_shared<const Result>(std::move(baseline));
    }
    return request;
}

} // namespace

Command run_command() {
    const auto settings = std::make_shared<RunSettings>();
    Options options = settings->shared.measuring_options();
    options.push_back(
        text_option("--baseline", values::file, "Compare with this saved result straight away", settings->baseline));
    append(options, options_named(read_options(settings->reading), {"--input-format"}));
    settings->shared.add_other_options(options);
    return {.name = "run",
            .summary = "Measure a command or a suite",
            .usage = {"[OPTIONS] -- COMMAND [ARG...]", "[OPTIONS] --suite FILE"},
            .examples = {"pmubench run -- gzip -1 -c big.txt",
                         "pmubench run -r 30 -M cache -o base.json -- ./app input",
                         "pmubench run --baseline base.json --gate instructions -- ./app input",
                         "pmubench run --suite suite.toml -o tonight.json"},
            .options = options,
            .run = [settings](const Invocation& invocation) {
                return run_and_report(request_of_run(*settings, invocation), settings->shared, invocation.console);
            }};
}

} // namespace pmubench
