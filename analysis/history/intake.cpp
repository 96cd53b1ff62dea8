#include "analysis/history/intake.h"

#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "analysis/derive/derive.h"
#include "analysis/model/source_traits.h"
#include "analysis/verdict/overhead.h"

#include <algorithm>
#include <fmt/core.h>
#include <utility>

namespace pmubench {
namespace {

template <class Value>
void apply_identity(Value& own, const Value& given, bool fill_only, const char* name, std::vector<Note>& notes) {
    if (given == Value{} || given == own) {
        return;
    }
    if (fill_only && own != Value{}) {
        add_once(notes,
                 {"unused-option", fmt::format("--{0} is not used for rows that have a {0} of their own", name)});
    } else {
        own = given;
    }
}

std::vector<Result> split_by_machine(Result result) {
    std::map<std::string, std::vector<Series>> by_machine;
    for (Series& series : std::exchange(result.series, {})) {
        const auto label = series.key.labels.extract(labels::machine);
        by_machine[label ? label.mapped() : result.context.machine].push_back(std::move(series));
    }
    std::vector<Result> parts;
    for (auto& [machine, series] : by_machine) {
        Context& context = parts.emplace_back(result).context;
        if (machine != context.machine && machine != context.cpu) {
            context.cpu = context.kernel = context.host = ""; // those of the first part of the merge
        }
        context.machine = machine;
        parts.back().series = std::move(series);
    }
    return parts;
}

} // namespace

std::vector<Result> identify_result(Result result, const ResultIdentity& identity, std::vector<Note>& notes) {
    Context& context = result.context;
    const bool fill_only = source_traits(context).rows_state_identity;
    apply_identity(context.machine, identity.machine, fill_only, "machine", notes);
    apply_identity(context.commit, identity.commit, fill_only, "commit", notes);
    apply_identity(context.time, identity.time, fill_only, "time", notes);
    if (context.machine.empty()) {
        context.machine = context.cpu.empty() ? unknown_machine : context.cpu;
    }
    if (identity.machine.empty()) {
        return split_by_machine(std::move(result));
    }
    std::vector<Result> whole;
    whole.push_back(std::move(result));
    return whole;
}

void require_same_night(const Result& part, const std::vector<Result>& others, const std::string& file) {
    const auto is_other_night = [&](const Result& other) {
        return other.context.machine == part.context.machine && other.context.time != part.context.time;
    };
    if (source_traits(part.context).rows_state_identity && part.context.time &&
        std::ranges::any_of(others, is_other_night)) {
        throw Error(fmt::format(
            "{}: holds results of several times, and only one can be judged; store them with 'pmubench history add'",
            file));
    }
}

void settle_unknown_machine(Result& candidate, const std::vector<std::string>& machines) {
    if (candidate.context.machine != unknown_machine ||
        std::find(machines.begin(), machines.end(), unknown_machine) != machines.end()) {
        return;
    }
    if (machines.size() > 1) {
        throw Error(fmt::format("the result does not say which machine measured it; give --machine, as one of '{}'",
                                join(machines, "', '")));
    }
    candidate.context.machine = machines.front();
}

Result followed_figures(Result result, const std::vector<Definition>& definitions) {
    derive(result, definitions);
    return result.design.kind == Design::Kind::overhead ? overhead_factors(result) : std::move(result);
}

} // namespace pmubench
