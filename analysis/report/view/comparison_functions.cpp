#include "analysis/report/document/numbers.h"
#include "analysis/report/view/comparison_parts.h"
#include "analysis/report/view/parts.h"

#include <algorithm>
#include <cmath>

namespace pmubench {
namespace {

// A function on one side only has gained or lost all that it cost.
double function_difference(const ComparisonRow& row) {
    if (row.verdict == Verdict::added) {
        return row.candidate.value.value_or(0);
    }
    return row.verdict == Verdict::removed ? -row.baseline.value.value_or(0) : row.difference.value_or(0);
}

struct FunctionChanges {
    const ComparedProgram* program;
    const ComparisonRow* whole = nullptr; // the program's own row for the metric
    RowList rows;

    bool program_moved() const {
        return whole != nullptr && whole->verdict != Verdict::unchanged && whole->verdict != Verdict::inconclusive;
    }
    bool function_moved() const {
        return std::any_of(rows.begin(), rows.end(), [](const ComparisonRow* row) {
            return row->verdict == Verdict::regressed || row->verdict == Verdict::improved;
        });
    }
};

std::vector<FunctionChanges> changes_by_metric(const ComparedProgram& program) {
    std::vector<FunctionChanges> changes;
    std::map<std::string_view, std::size_t> places;
    for (const ComparisonRow& row : program.functions) {
        const bool costs_nothing = row.baseline.value == 0.0 && row.candidate.value == 0.0;
        if (row.unit == units::ratio || row.unit == units::state || costs_nothing ||
            (row.metric == metrics::size && row.difference == 0.0)) {
            continue;
        }
        const std::size_t place = places.try_emplace(row.metric, changes.size()).first->second;
        if (place == changes.size()) {
            const auto whole = std::find_if(program.own.begin(), program.own.end(),
                                            [&](const auto& own) { return names_metric(row.metric, own.metric); });
            changes.push_back({&program, whole == program.own.end() ? nullptr : &*whole});
        }
        changes[place].rows.push_back(&row);
    }
    return changes;
}

Row function_row(const ComparisonRow& row, double total, bool overhead) {
    const double difference = function_difference(row);
    const double share = difference / total;
    const char* code = !row.code_changed ? "" : *row.code_changed ? "changed" : "same";
    return {{function_title(*row.key),
             {value_of(row.key->labels, labels::module), Tone::faint},
             depth_cell(row.depth),
             side_cell(row, row.baseline),
             side_cell(row, row.candidate),
             {format_difference(difference, row.unit), Tone::plain, difference},
             row.ratio ? change_cell(row, overhead) : Cell(),
             interval_cell(row, overhead),
             total != 0 ? Cell(format_percent(std::abs(share) < 0.0005 ? 0 : share), Tone::strong, share) : Cell(),
             multiplex_cell(row.multiplex),
             {code, row.code_changed == true ? Tone::plain : Tone::faint},
             overhead && !row.gated ? Cell() : Cell(std::string(name_of(row.verdict)), tone_of(row.verdict))}};
}

Section function_section(FunctionChanges changes, bool overhead, bool name_program) {
    using Kind = Heading::Kind;
    RowList& rows = changes.rows;
    std::stable_sort(rows.begin(), rows.end(), [](const auto* a, const auto* b) {
        return std::abs(function_difference(*a)) > std::abs(function_difference(*b));
    });
    // Shares of a change that may be noise would be noise too.
    const double total = changes.program_moved() ? changes.whole->difference.value_or(0) : 0;
    const std::size_t top = name_program ? 5 : 8;
    BarChart bars;
    for (std::size_t i = 0; i < std::min(top, rows.size()); ++i) {
        const ComparisonRow& row = *rows[i];
        const double difference = function_difference(row);
        bars.items.push_back({function_title(*row.key) + (row.code_changed == false ? " (same code)" : ""),
                              format_difference(difference, row.unit), difference,
                              overhead || row.verdict == Verdict::inconclusive ? Tone::plain : tone_of(row.verdict)});
    }
    const bool has_stacks =
        std::ranges::any_of(rows, [](const auto* row) { return row->candidate.inclusive.has_value(); });
    Section section;
    const std::string metric = rows.front()->metric;
    const bool has_loops = std::ranges::any_of(rows, [](const auto* row) { return row->depth.has_value(); });
    section.title = std::string(has_loops ? "Loops and functions" : "Functions") +
                    (total != 0 ? " behind the change in " : " by their change in ") + metric +
                    (name_program ? " of " + changes.program->title() : "");
    if (std::any_of(rows.begin(), rows.begin() + std::ssize(bars.items), [](const auto* row) {
            return row->code_changed == false &&
                   (row->verdict == Verdict::regressed || row->verdict == Verdict::improved);
        })) {
        section.caption = "same: the function's code is unchanged, so look at its callers, its data or its placement. ";
        section.caption += has_stacks ? "The call paths show its callers." : "--profile stack shows its callers.";
    }
    section.charts.push_back({"Difference in " + metric, std::move(bars)});
    section.table =
        table_over({{"function"},
                    {"module", Kind::name, true},
                    {"depth", Kind::figure, true},
                    {"baseline", Kind::figure},
                    {"candidate", Kind::figure, true},
                    {"difference", Kind::figure},
                    {"change", Kind::figure},
                    {"interval", Kind::range},
                    {"of change", Kind::figure},
                    {"counted", Kind::figure},
                    {"code", Kind::word},
                    {"verdict", Kind::word}},
                   std::move(rows), [=](const ComparisonRow* row) { return function_row(*row, total, overhead); });
    section.table.brief = top;
    return section;
}

} // namespace

void add_function_sections(Document& document, const Comparison& comparison, const ComparedPrograms& programs) {
    std::vector<FunctionChanges> worth_showing;
    for (const ComparedProgram& program : programs) {
        for (FunctionChanges& changes : changes_by_metric(program)) {
            const bool measured = changes.rows.front()->metric != metrics::size;
            if (changes.program_moved() || (measured && (programs.size() == 1 || changes.function_moved()))) {
                worth_showing.push_back(std::move(changes));
            }
        }
    }
    const auto weight = [](const FunctionChanges& changes) {
        if (changes.rows.front()->metric == metrics::size) {
            return -1.0; // time comes first
        }
        return changes.program_moved() ? movement_of(*changes.whole) : 0;
    };
    std::stable_sort(worth_showing.begin(), worth_showing.end(),
                     [&](const auto& a, const auto& b) { return weight(a) > weight(b); });
    for (std::size_t i = 0; i < std::min(worth_showing.size(), most_charts); ++i) {
        // A simulation has five counts, and a table for each that stayed as it was would bury the one that moved.
        const RowList& rows = worth_showing[i].rows;
        const bool is_aside = i > 0 && !worth_showing[i].program_moved() && rows.front()->metric.starts_with("sim-") &&
                              std::ranges::none_of(rows, &ComparisonRow::gated);
        document.sections.push_back(
            function_section(std::move(worth_showing[i]), comparison.overhead, programs.size() > 1));
        document.sections.back().detail = i >= 5 || is_aside;
    }
}

} // namespace pmubench
