#include "collector/harness/reported_cases.h"

#include "analysis/base/text.h"
#include "analysis/stats/summary.h"
#include "collector/measure/measurement.h"

#include <fmt/core.h>

#include <algorithm>

namespace pmubench {
namespace {

// Between a benchmark and its metric. Being printable, the first cannot hold it.
constexpr char fold_mark = '\n';

bool is_folded(const Column& column) {
    return std::string_view(column.metric).find(fold_mark) != std::string_view::npos;
}

// Of a benchmark that only the runs before --resume have reported.
SeriesKey key_of_folded(std::string_view start) {
    const std::vector<std::string_view> parts = split(start, '\t');
    SeriesKey key{std::string(parts.empty() ? "" : parts.front())};
    for (std::size_t i = 1; i + 1 < parts.size(); i += 2) {
        key.labels.emplace(parts[i], parts[i + 1]);
    }
    return key;
}

// The state of the process counts where it failed, and where a run did not report the benchmark.
Column states_of_case(const Column& of_process, const Column* own) {
    Column states(metrics::exec_status);
    for (std::size_t run = 0; run < of_process.size(); ++run) {
        const bool has_own = own != nullptr && run < own->size() && (*own)[run].present();
        states.add(has_own ? (*own)[run] : of_process[run]);
    }
    return states;
}

void copy_doubts(std::vector<Note>& notes, const SeriesKey& process, const std::vector<Series>& cases) {
    for (std::size_t i = 0, count = notes.size(); i < count; ++i) {
        const Undermines doubt = notes[i].code.undermines();
        if ((doubt == Undermines::figures || doubt == Undermines::one_sided) && !notes[i].benchmark.empty() &&
            notes[i].concerns(process)) {
            for (const Series& series : cases) {
                notes.push_back(note_on(series.key, notes[i].code, notes[i].message));
                notes.back().advisory = notes[i].advisory;
            }
        }
    }
}

} // namespace

Reading reading_of_process(const Column& column, const MetricInfo& info) {
    if (info.unit == units::state) {
        const std::optional<State> state = overall_state(column);
        return state ? Reading::of(*state) : Reading::absent(Missing::not_counted);
    }
    const Statistics figures = condense(column);
    return figures.mean ? Reading::of(*figures.mean)
                        : Reading::absent(figures.missing != Missing::none ? figures.missing : Missing::not_counted);
}

SeriesKey key_of_case(const std::string& prefix, const SeriesKey& reported, const Labels& of_side) {
    SeriesKey key{prefix + reported.benchmark, of_side};
    for (const auto& [name, value] : reported.labels) {
        const bool is_taken = is_reserved_label(name) || (of_side.contains(name) && of_side.at(name) != value);
        key.labels.emplace(is_taken ? "parameter-" + name : name, value);
    }
    return key;
}

RunReadings ReportedCases::fold(const Result& report, const SeriesKey& side) {
    RunReadings readings;
    for (const Series& series : report.series) {
        if (!naming_(side, series.key)) {
            continue;
        }
        std::string start = printable(series.key.benchmark);
        for (const auto& [name, value] : series.key.labels) {
            start += fmt::format("\t{}\t{}", printable(name), printable(value));
        }
        keys_.emplace(start, series.key);
        if (!series.failures.empty()) {
            causes_.emplace(std::pair(side, start), series.failures.front().cause);
        }
        for (const Column& column : series.columns) {
            readings.emplace_back(fmt::format("{}{}{}", start, fold_mark, std::string_view(column.metric)),
                                  reading_of_process(column, report.info(column.metric)));
        }
    }
    return readings;
}

std::vector<Series> ReportedCases::cases_of(const Series& process) const {
    std::vector<Series> cases;
    std::vector<std::string> starts;
    std::map<std::string_view, std::size_t> places;
    for (const Column& column : process.columns) {
        if (!is_folded(column)) {
            continue;
        }
        const std::string_view name = column.metric, start = name.substr(0, name.find(fold_mark));
        const auto [place, is_new] = places.try_emplace(start, cases.size());
        if (is_new) {
            const auto known = keys_.find(start);
            const SeriesKey key = known != keys_.end() ? known->second : key_of_folded(start);
            cases.push_back({.key = naming_(process.key, key).value_or(key),
                             .details = process.details,
                             .order = process.order,
                             .failures = process.failures,
                             .layouts = process.layouts});
            starts.emplace_back(start);
        }
        cases[place->second].columns.emplace_back(column).metric = std::string(name.substr(start.size() + 1));
    }
    const Column* process_states = process.find(metrics::exec_status);
    for (std::size_t i = 0; i < cases.size(); ++i) {
        Series& series = cases[i];
        Column states = states_of_case(*process_states, series.find(metrics::exec_status));
        if (const auto cause = causes_.find({process.key, starts[i]}); cause != causes_.end()) {
            series.failures.push_back({0, "in the harness's report, " + cause->second});
        }
        for (Column& column : series.columns) {
            Column explained(column.metric); // a gap in a run that failed is no gap of the counting
            for (std::size_t run = 0; run < column.size(); ++run) {
                const bool has_failed = !column[run].present() && states[run].state() != State::pass;
                explained.add(has_failed ? Reading::absent(Missing::failed) : column[run]);
            }
            column = std::move(explained);
        }
        std::erase_if(series.columns, [](const Column& column) { return column.metric == metrics::exec_status; });
        series.columns.push_back(std::move(states));
    }
    return cases;
}

void ReportedCases::unfold(Result& result, const std::vector<SeriesKey>& sides) const {
    const auto is_process = [&](const Series& series) { return std::ranges::count(sides, series.key) > 0; };
    std::vector<Series> unfolded;
    bool is_needed = false;
    for (Series& process : result.series) {
        if (!is_process(process)) {
            continue;
        }
        std::vector<Series> cases = cases_of(process);
        copy_doubts(result.notes, process.key, cases);
        std::erase_if(process.columns, is_folded);
        const bool has_failed = overall_state(process.column(metrics::exec_status)) != State::pass;
        const bool has_figures = std::ranges::any_of(process.columns, [](const Column& column) {
            return column.metric != metrics::exec_status && !column.values().empty();
        });
        is_needed = is_needed || has_figures || (cases.empty() && has_failed);
        std::ranges::move(cases, std::back_inserter(unfolded));
    }
    if (!is_needed) {
        std::erase_if(result.series, is_process);
    }
    std::ranges::move(unfolded, std::back_inserter(result.series));
}

} // namespace pmubench
