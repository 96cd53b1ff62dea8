#include "analysis/base/text.h"
#include "analysis/scaling/scaling.h"
#include "analysis/scaling/sweep.h"
#include "collector/cli/options/input_options.h"
#include "collector/cli/options/report_options.h"

#include <algorithm>
#include <filesystem>
#include <fmt/core.h>
#include <memory>

namespace pmubench {
namespace {

struct ScalingSettings {
    ScalingOptions scaling;
    ReadOptions read;
    ViewSettings view;
    OutputSettings output;
};

// "1696=a.csv", "runs/1696.csv" or "1696/".
std::optional<SizedResult> sized_operand(const std::string& operand) {
    if (const std::size_t equals = operand.find('='); equals != std::string::npos) {
        if (const auto size = parse_number(operand.substr(0, equals))) {
            return SizedResult{*size, operand.substr(equals + 1)};
        }
    }
    const std::filesystem::path path = operand.substr(0, operand.find_last_not_of('/') + 1);
    for (const std::filesystem::path& name : {path.filename(), path.stem()}) {
        if (const auto size = parse_number(name.string())) {
            return SizedResult{*size, operand};
        }
    }
    return std::nullopt;
}

bool has_label(const Result& result, const std::string& name) {
    return std::ranges::any_of(result.series, [&](const Series& series) { return series.key.labels.contains(name); });
}

Result read_sweep(const std::vector<std::string>& operands, ScalingSettings& settings) {
    std::string& parameter = settings.scaling.parameter;
    const auto unsized =
        std::ranges::find_if_not(operands, [](const auto& name) { return sized_operand(name).has_value(); });
    if (unsized != operands.end()) {
        if (operands.size() == 1 || !parameter.empty()) {
            Result result = read_merged(operands, settings.read);
            if (operands.size() == 1 || has_label(result, parameter)) {
                return result;
            }
        }
        throw Error(fmt::format("{0}: the file's name is not a number; give its size, as in 1696={0}, or name a "
                                "parameter that the files hold with --by",
                                *unsized));
    }
    std::vector<SizedResult> parts;
    for (const std::string& operand : operands) {
        SizedResult& part = parts.emplace_back(sized_operand(operand).value_or(SizedResult{}));
        part.result = read_result(part.path, settings.read);
    }
    // A lone file may hold a sweep and be called 1.json by chance.
    if (parts.size() == 1 && parts.front().path == operands.front()) {
        return std::move(parts.front().result);
    }
    if (parameter.empty()) {
        parameter = "size";
    }
    return join_sizes(std::move(parts), parameter);
}

ExitCode run_scaling(const Invocation& invocation, ScalingSettings& settings) {
    const std::vector<std::string> operands = invocation.files();
    if (operands.empty()) {
        throw Error(
            "scaling needs a result with a parameter sweep, or one file per size; see 'pmubench scaling --help'");
    }
    for (const std::string& operand : operands) {
        settings.output.check({sized_operand(operand).value_or(SizedResult{0, operand}).path});
    }
    Result result = read_sweep(operands, settings);
    settings.view.apply(result);
    settings.scaling.selection = settings.view.selection;
    settings.view.require_matches(result);
    const Scaling scaling = scaling_of(result, settings.scaling);
    settings.output.emit(&scaling, invocation.console);
    return ExitCode::passed;
}

} // namespace

Command scaling_command() {
    const auto settings = std::make_shared<ScalingSettings>();
    ScalingOptions& scaling = settings->scaling;
    Command command{"scaling", "Show metrics against a size parameter, with the exponent of their growth"};
    command.usage = {"[OPTIONS] FILE", "[OPTIONS] [SIZE=]FILE..."};
    command.examples = {"pmubench scaling sweep.json --select cpu-time --top 5",
                        "pmubench scaling 1696.csv 6784.csv 27136=large.csv --select 'CPU Time'"};
    command.options = {
        text_option("--by", "NAME", "The parameter that is the size, when there are several", scaling.parameter),
        repeated_option("--function", values::pattern, "Show the functions that match; repeatable", scaling.functions),
        {"--top", "N", "Show only the N largest functions of each benchmark",
         [&scaling](const std::string& value) { scaling.top = parse_count(value, 0); }},
    };
    append(command.options, read_options(settings->read));
    append(command.options, settings->view.options());
    append(command.options, settings->output.options());
    command.run = [settings](const Invocation& invocation) { return run_scaling(invocation, *settings); };
    return command;
}

} // namespace pmubench
