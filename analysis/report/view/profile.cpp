#include "analysis/model/loops.h"
#include "analysis/model/waiting.h"
#include "analysis/report/document/numbers.h"
#include "analysis/report/view/parts.h"
#include "analysis/report/view/summary_programs.h"

#include <algorithm>

namespace pmubench {
namespace {

struct ProfileMetric {
    std::string name;
    double total = 0;
    bool sampled = false;
};

double amount_in(SeriesRows rows, std::string_view metric) {
    const SummaryRow* row = find_row(rows, metric);
    return row != nullptr ? row->statistics.mean.value_or(0) : 0;
}

// The first two metrics that add up over functions, and waiting, each with the whole that its shares are of.
std::vector<ProfileMetric> profile_metrics(const ProgramRows& program) {
    std::vector<ProfileMetric> found;
    for (const SeriesRows function : program.functions) {
        for (const SummaryRow& row : function) {
            const std::string& name = row.column->metric;
            const bool adds_up = name != metrics::size &&
                                 (row.unit == units::seconds || row.unit == units::count || row.unit == units::bytes);
            const bool known = std::any_of(found.begin(), found.end(), [&](const auto& m) { return m.name == name; });
            if (adds_up && !known && (found.size() < 2 || name == metrics::off_cpu) &&
                row.statistics.mean.value_or(0) > 0) {
                found.push_back({name, 0, row.column->sample_weight > 0});
            }
        }
    }
    for (ProfileMetric& metric : found) {
        for (const SeriesRows function : program.functions) {
            metric.total += amount_in(function, metric.name);
        }
        // An import may list only some of a program's functions.
        if (!metric.sampled) {
            metric.total = std::max(metric.total, amount_in(program.own, metric.name));
        }
    }
    return found;
}

Row profile_row(SeriesRows function, const std::vector<ProfileMetric>& ranked) {
    const SeriesKey& key = function.front().series->key;
    Row row{{function_title(key),
             {value_of(key.labels, labels::module), Tone::faint},
             depth_cell(loop_depth_of(*function.front().series))}};
    for (const ProfileMetric& metric : ranked) {
        const SummaryRow* found = find_row(function, metric.name);
        const Statistics figures = found != nullptr ? found->statistics : Statistics{};
        const double share = figures.mean.value_or(0) / metric.total;
        row.cells.push_back(figures.mean ? Cell(format_percent(share), Tone::strong, share) : Cell());
        row.cells.push_back(found != nullptr ? mean_cell(*found) : Cell());
        row.cells.push_back(spread_cell(figures.mean, figures.stddev));
        row.cells.push_back(multiplex_cell(figures.multiplex));
        const double inclusive = found != nullptr ? found->inclusive.value_or(0) / metric.total : 0;
        row.cells.push_back(inclusive > 0 ? Cell(format_percent(inclusive), Tone::plain, inclusive) : Cell());
    }
    const SummaryRow* ipc = find_row(function, "ipc");
    row.cells.push_back(ipc != nullptr ? mean_cell(*ipc) : Cell());
    return row;
}

} // namespace

Section profile_section(const ProgramRows& program, bool name_program) {
    const std::vector<ProfileMetric> ranked = profile_metrics(program);
    if (ranked.empty()) {
        return {};
    }
    const ProfileMetric& first = ranked.front();
    std::vector<SeriesRows> functions = program.functions;
    std::stable_sort(functions.begin(), functions.end(),
                     [&](SeriesRows a, SeriesRows b) { return amount_in(a, first.name) > amount_in(b, first.name); });

    const std::size_t top = name_program ? 10 : 15;
    BarChart bars;
    for (std::size_t i = 0; i < std::min(top, functions.size()); ++i) {
        const double share = amount_in(functions[i], first.name) / first.total;
        bars.items.push_back({function_title(functions[i].front().series->key), format_percent(share), share});
    }
    if (const auto waits = std::ranges::find(ranked, metrics::off_cpu, &ProfileMetric::name);
        waits != ranked.end()) { // who waits uses little CPU
        std::ranges::stable_sort(functions, std::greater(), [&](SeriesRows function) {
            return std::max(amount_in(function, first.name) / first.total,
                            amount_in(function, waits->name) / waits->total);
        });
    }
    std::vector<Heading> headings{{"function"}, {"module"}, {"depth", Heading::Kind::figure}};
    for (const ProfileMetric& metric : ranked) {
        headings.insert(headings.end(), {{"share", Heading::Kind::figure},
                                         {metric.name, Heading::Kind::figure},
                                         {"", Heading::Kind::spread},
                                         {"counted", Heading::Kind::figure},
                                         {"inclusive", Heading::Kind::figure}});
    }
    headings.push_back({"ipc", Heading::Kind::figure});
    const auto is_loop = [](SeriesRows function) { return loop_depth_of(*function.front().series).has_value(); };
    const std::string title = std::ranges::any_of(functions, is_loop) ? "Top loops and functions" : "Top functions";
    Section section{name_program ? title + " of " + program.key.title() : title,
                    table_over(std::move(headings), std::move(functions),
                               [ranked](SeriesRows function) { return profile_row(function, ranked); }),
                    {{"Share of " + first.name, std::move(bars)}}};
    section.table.brief = top;
    return section;
}

} // namespace pmubench
