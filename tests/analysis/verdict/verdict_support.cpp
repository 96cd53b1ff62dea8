#include "tests/analysis/verdict/verdict_support.h"
#include "analysis/verdict/compare.h"

#include <algorithm>

namespace pmubench::test {

std::vector<double> runs_around(double mean, double spread, std::size_t n) {
    std::vector<double> values(n);
    for (std::size_t i = 0; i < n; ++i) {
        values[i] = mean * (i % 2 == 0 ? 1 + spread : 1 - spread);
    }
    return values;
}

Series with_states(Series series, const std::vector<State>& states, const std::string& metric) {
    for (const State state : states) {
        series.column(metric).add(Reading::of(state));
    }
    return series;
}

Result variants_of(std::vector<Series> sides, Design::Kind kind) {
    Result result = result_of(std::move(sides));
    result.design.kind = kind;
    for (Series& series : result.series) {
        result.design.variants.push_back(std::to_string(result.design.variants.size()));
        series.key.labels[labels::variant] = result.design.variants.back();
    }
    return result;
}

const ComparisonRow& Judged::row(const std::string& metric, const std::string& title) const {
    for (const ComparisonRow& found : comparison.rows) {
        if (found.metric == metric && (title.empty() || found.key->title() == title)) {
            return found;
        }
    }
    throw std::out_of_range("no row for " + metric + " " + title);
}

std::size_t Judged::count_notes(const std::string& code) const {
    return static_cast<std::size_t>(std::ranges::count(comparison.notes, NoteCode::stored(code), &Note::code));
}

Judged judge(Result baseline, Result candidate, const GateOptions& options) {
    Judged judged{{std::make_shared<Result>(std::move(baseline)), std::make_shared<Result>(std::move(candidate))}};
    judged.comparison = compare(*judged.results[0], *judged.results[1], options);
    return judged;
}

Judged judge_sides(Result variants, const GateOptions& options) {
    Judged judged{{std::make_shared<Result>(std::move(variants))}};
    judged.comparison = compare_variants(*judged.results[0], options);
    return judged;
}

Judged judge_runs(const std::string& metric, const std::vector<double>& baseline, const std::vector<double>& candidate,
                  const GateOptions& options) {
    return judge(result_of({series_of("a", {{metric, baseline}})}), result_of({series_of("a", {{metric, candidate}})}),
                 options);
}

} // namespace pmubench::test
