#include "analysis/base/text.h"
#include "analysis/bisect/bisection.h"
#include "analysis/report/data/data.h"
#include "analysis/report/document/markup.h"
#include "analysis/report/document/numbers.h"
#include "analysis/report/document/reasons.h"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

namespace pmubench {
namespace {

// The element that tells how a case ended; none when it passed.
namespace junit {
constexpr std::string_view passed, failure = "failure", error = "error", skipped = "skipped";
} // namespace junit

struct JunitCase {
    std::string benchmark, name;
    std::string_view ending;
    std::string message, figures;
};

std::string figure_line(std::string_view name, std::optional<double> value) {
    return value ? fmt::format("{}: {}\n", name, *value) : "";
}

void write_junit_head(std::ostream& out, std::map<std::string_view, std::size_t> endings) {
    const std::string counts =
        fmt::format(R"(name="pmubench" tests="{}" failures="{}" errors="{}" time="0")",
                    endings[junit::passed] + endings[junit::failure] + endings[junit::error] + endings[junit::skipped],
                    endings[junit::failure], endings[junit::error]);
    out << fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0} skipped=\"{1}\">\n", counts,
        endings[junit::skipped]);
}

void write_junit_case(std::ostream& out, const JunitCase& test) {
    out << fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"0\">\n", escape_markup(test.benchmark),
                       escape_markup(test.name));
    if (test.ending == junit::skipped) {
        out << fmt::format("      <skipped message=\"{}\"/>\n", escape_markup(test.message));
    } else if (test.ending != junit::passed) {
        // GitLab shows the element's text, and Jenkins its message.
        out << fmt::format("      <{0} type=\"{0}\" message=\"{1}\">{1}</{0}>\n", test.ending,
                           escape_markup(test.message));
    }
    out << "      <system-out>" << escape_markup_lines(test.figures) << "</system-out>\n    </testcase>\n";
}

void write_junit_tail(std::ostream& out, const std::vector<Note>& notes) {
    out << "    <system-out>";
    for (const Note& note : notes) {
        const auto before = [](const std::string& part) { return part.empty() ? "" : part + ": "; };
        out << escape_markup_lines(fmt::format("[{}] {}{}{}\n", note.code.text(),
                                               before(SeriesKey{note.benchmark, note.labels}.title()),
                                               before(note.metric), note.message));
    }
    out << "</system-out>\n  </testsuite>\n</testsuites>\n";
}

std::string_view ending_of(const ComparisonRow& row) {
    if (row.verdict == Verdict::regressed) {
        return junit::failure;
    }
    if (row.candidate.state == State::fail) {
        return junit::error;
    }
    return row.verdict == Verdict::inconclusive || row.verdict == Verdict::removed ? junit::skipped : junit::passed;
}

JunitCase case_of(const ComparisonRow& row) {
    const auto side = [&](const ComparisonSide& of) -> std::string {
        return of.state ? std::string(name_of(*of.state)) : of.value ? format_quantity(*of.value, row.unit) : "nothing";
    };
    const std::string message = fmt::format(
        "{} {}: from {} to {}{}{}", row.metric, name_of(row.verdict), side(row.baseline), side(row.candidate),
        row.ratio ? " (" + format_change(*row.ratio) + ")" : "", row.remark.empty() ? "" : "; " + row.remark);
    return {row.key->title(), row.metric, ending_of(row), message,
            fmt::format("{}\nunit: {}\nbasis: {}\n", message, row.unit, name_of(row.basis)) +
                figure_line("baseline", row.baseline.value) + figure_line("baseline_stddev", row.baseline.stddev) +
                figure_line("candidate", row.candidate.value) + figure_line("candidate_stddev", row.candidate.stddev) +
                figure_line("ratio", row.ratio) + figure_line("net_ratio", row.net_ratio) +
                figure_line("low", row.low) + figure_line("high", row.high) + figure_line("threshold", row.threshold) +
                figure_line("multiplex", row.multiplex)};
}

// A report whose cases all pass must not hide that the whole did not.
JunitCase verdict_case(Outcome outcome) {
    return {"pmubench", "verdict", outcome == Outcome::inconclusive ? junit::skipped : junit::error,
            std::string(name_of(outcome)) + ": the notes say why"};
}

void write_junit_of(std::ostream& out, const Comparison& comparison) {
    std::map<SeriesKey, std::string> paths_of;
    for (const ComparedPath& path : comparison.paths) {
        paths_of[path.key] += fmt::format("call path {}: {} {}, {}\n", path.brief(), path.metric, name_of(path.verdict),
                                          format_difference(path.difference, path.unit));
    }
    const auto is_case = [](const ComparisonRow& row) { return row.gated || row.candidate.state == State::fail; };
    std::map<std::string_view, std::size_t> endings;
    for (const ComparisonRow& row : comparison.rows) {
        endings[ending_of(row)] += is_case(row) ? 1 : 0;
    }
    const bool unexplained = comparison.outcome != Outcome::passed && !rows_explain_outcome(comparison);
    const JunitCase whole = verdict_case(comparison.outcome);
    endings[whole.ending] += unexplained ? 1 : 0;
    write_junit_head(out, endings);
    if (unexplained) {
        write_junit_case(out, whole);
    }
    for (const ComparisonRow& row : comparison.rows) {
        if (is_case(row)) {
            JunitCase test = case_of(row);
            if (const auto paths = paths_of.find(*row.key); paths != paths_of.end() && test.ending == junit::failure) {
                test.figures += paths->second;
            }
            write_junit_case(out, test);
        }
    }
    write_junit_tail(out, comparison.notes);
}

void add_to_case(JunitCase& test, const SummaryRow& row) {
    const std::string& metric = row.column->metric;
    const Statistics& figures = row.statistics;
    if (row.state || !figures.mean) {
        test.figures += fmt::format("{}: {}\n", metric, row.state ? name_of(*row.state) : name_of(figures.missing));
    } else {
        test.figures += figure_line(metric + " (" + row.unit + ")", figures.mean) +
                        figure_line("  stddev", figures.stddev) + figure_line("  multiplex", figures.multiplex);
    }
}

// It goes by the series, since --select may have left out the row with its state.
JunitCase case_of(const Series& series) {
    if (!has_failed(series)) {
        return {series.key.title(), "run"};
    }
    return {series.key.title(), "run", junit::error,
            series.failures.empty() ? "its state is fail" : series.failures.front().cause};
}

std::vector<JunitCase> cases_of(const Summary& summary) {
    std::vector<JunitCase> cases;
    auto row = summary.rows.begin();
    for (const Series& series : summary.series) {
        JunitCase test = case_of(series);
        for (; row != summary.rows.end() && row->series == &series; ++row) {
            add_to_case(test, *row);
        }
        if (!series.key.is_function()) {
            cases.push_back(std::move(test));
        }
    }
    if (measuring_failed(*summary.result) && std::ranges::none_of(summary.series, has_failed)) {
        cases.push_back(verdict_case(Outcome::failed));
    }
    return cases;
}

// One for each culprit, and one for each figure in which BAD is no worse.
std::vector<JunitCase> cases_of(const Bisection& bisection) {
    std::vector<JunitCase> cases;
    for (const Culprit& culprit : bisection.culprits) {
        const std::string message =
            fmt::format("{} regressed{} in {} ({})", culprit.metric,
                        culprit.ratio ? " by " + format_change(*culprit.ratio) : "", culprit.commit, culprit.subject);
        cases.push_back({culprit.key.title(), culprit.metric + " in " + short_commit(culprit.commit), junit::failure,
                         message,
                         fmt::format("{}\nagainst: {}\ncandidates: {}\n", message, culprit.last_good,
                                     join(culprit.candidates, " ")) +
                             figure_line("ratio", culprit.ratio) + figure_line("low", culprit.low) +
                             figure_line("high", culprit.high)});
    }
    for (const BisectTrial& trial : bisection.state.trials) {
        if (trial.purpose == BisectTrial::Purpose::range &&
            (trial.verdict == Verdict::unchanged || trial.verdict == Verdict::improved)) {
            cases.push_back({trial.key.title(), trial.metric, junit::passed, "", figure_line("ratio", trial.ratio)});
        }
    }
    if (bisection.outcome() == Outcome::inconclusive) {
        cases.push_back(verdict_case(Outcome::inconclusive));
    }
    return cases;
}

void write_junit_cases(std::ostream& out, const std::vector<JunitCase>& cases, const std::vector<Note>& notes) {
    std::map<std::string_view, std::size_t> endings;
    for (const JunitCase& test : cases) {
        ++endings[test.ending];
    }
    write_junit_head(out, endings);
    for (const JunitCase& test : cases) {
        write_junit_case(out, test);
    }
    write_junit_tail(out, notes);
}

} // namespace

void write_junit(std::ostream& out, const Report& report) {
    if (const auto* comparison = std::get_if<const Comparison*>(&report)) {
        write_junit_of(out, **comparison);
    } else if (const auto* summary = std::get_if<const Summary*>(&report)) {
        write_junit_cases(out, cases_of(**summary), (*summary)->notes);
    } else if (const auto* bisection = std::get_if<const Bisection*>(&report)) {
        write_junit_cases(out, cases_of(**bisection), (*bisection)->notes);
    } else {
        throw Error("this report has nothing that passes or fails, so it cannot be JUnit; use json or csv");
    }
}

} // namespace pmubench
