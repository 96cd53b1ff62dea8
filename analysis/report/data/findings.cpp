#include "analysis/report/data/findings.h"

#include "analysis/base/text.h"
#include "analysis/model/selection.h"
#include "analysis/verdict/linaro.h"
#include "analysis/verdict/outcome.h"

#include <cmath>
#include <fmt/core.h>

namespace pmubench {
namespace {

std::string finding_subject(const SeriesKey& key) {
    SeriesKey whole = key;
    whole.labels.erase(labels::function);
    return key.is_function() ? whole.title() + ':' + value_of(key.labels, labels::function) : whole.title();
}

std::string finding_amount(double value) {
    return std::abs(value) >= 1e5 || value == std::round(value) ? fmt::format("{:.0f}", value)
                                                                : fmt::format("{:.5g}", value);
}

std::string finding_change(const ComparisonRow& row) {
    const bool rose = row.difference ? *row.difference > 0 : row.ratio > 1.0;
    std::string verb = rose ? "rose" : "fell";
    std::string unit = row.metric;
    if (row.metric == linaro_samples) {
        verb = rose ? "slowed down" : "sped up";
        unit = "perf samples";
    } else if (row.unit == units::seconds) {
        verb = rose ? "slowed down" : "sped up";
        unit = "seconds of " + row.metric;
    } else if (row.metric == metrics::size) {
        verb = rose ? "grew in size" : "shrank in size";
        unit = "bytes";
    }
    if (row.ratio) {
        const double percent = 100 * std::abs(*row.ratio - 1);
        verb += fmt::format(" by {:.{}f}%", percent, percent < 0.95 ? 2 : 0);
    }
    if (!row.difference) {
        return fmt::format("{} in {}", verb, unit);
    }
    return fmt::format("{} from {} to {} {}", verb, finding_amount(*row.baseline.value),
                       finding_amount(*row.candidate.value), unit);
}

std::string finding_line(const ComparisonRow& row) {
    std::string what;
    if (row.baseline.state && row.candidate.state) {
        what = fmt::format("went from {} to {} in {}", name_of(*row.baseline.state), name_of(*row.candidate.state),
                           row.metric);
    } else if (row.difference || row.ratio) {
        what = finding_change(row);
    } else {
        what = "has no " + row.metric;
    }
    return finding_subject(*row.key) + ' ' + what;
}

} // namespace

std::map<std::string, std::string> finding_files(const Comparison& comparison, const GateOptions& gate) {
    std::map<std::string, std::string> files;
    for (const char* name : {regressions_file, "exe.regression", "exe.improvement", "symbol.regression",
                             "symbol.improvement", "status.regression", "status.improvement", "any.skipped"}) {
        files[name];
    }
    for (const ComparisonRow& row : comparison.rows) {
        // A profile's functions seldom decide the exit code, but they are what symbol.regression is for.
        const bool listed = row.gated || (row.key->is_function() && is_selected(gate.gates, row.metric));
        if (listed && (row.skipped || outcome_of(row) == Outcome::inconclusive)) {
            const std::string_view reason = row.remark.empty() ? name_of(row.verdict) : row.remark;
            files["any.skipped"] += printable(fmt::format("{} ({})", finding_line(row), reason)) + '\n';
        } else if (listed && (row.verdict == Verdict::regressed || row.verdict == Verdict::improved)) {
            const std::string level = row.basis == Basis::status ? "status" : row.key->is_function() ? "symbol" : "exe";
            const char* kind = row.verdict == Verdict::regressed ? ".regression" : ".improvement";
            files[level + kind] += printable(finding_line(row)) + '\n';
        }
        if (outcome_of(row) == Outcome::regressed) {
            files[regressions_file] += printable(finding_line(row)) + '\n';
        }
    }
    return files;
}

} // namespace pmubench
