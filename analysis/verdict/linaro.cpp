#include "analysis/verdict/linaro.h"

#include <cmath>

namespace pmubench {
namespace {

constexpr double least_share_of_samples = 0.01;

// A symbol that is large on either side counts: it may have grown from nothing.
bool is_minor_symbol(const ComparisonRow& symbol, const ComparisonRow& whole) {
    return symbol.difference && *symbol.baseline.value < least_share_of_samples * *whole.baseline.value &&
           *symbol.candidate.value < least_share_of_samples * *whole.candidate.value;
}

} // namespace

void judge_linaro_percentages(Comparison& comparison, const GatePolicy& policy) {
    for (ComparisonRow& row : comparison.rows) {
        if (row.difference || row.candidate.column == nullptr || !row.candidate.column->stated_ratio) {
            continue;
        }
        const double ratio = *row.candidate.column->stated_ratio;
        row.basis = policy.info(row.metric).exact ? Basis::exact : Basis::single;
        row.threshold = policy.limits(*row.key, row.metric, row.basis).threshold;
        row.gated = policy.is_gated(*row.key, row.metric);
        row.ratio = ratio > 0 ? std::optional(ratio) : std::nullopt;
        row.missing = Missing::none;
        row.verdict =
            is_beyond(std::log(ratio), *row.threshold) ? verdict_of_change(ratio - 1, row.better) : Verdict::unchanged;
        row.remark = "from the file's percentage alone";
    }
}

void skip_linaro_symbols(Comparison& comparison) {
    std::map<std::string_view, const ComparisonRow*> executables;
    for (const ComparisonRow& row : comparison.rows) {
        if (row.metric == linaro_samples && row.difference && !row.key->is_function()) {
            executables.emplace(row.key->benchmark, &row);
        }
    }
    for (ComparisonRow& row : comparison.rows) {
        if (!row.key->is_function()) {
            continue;
        }
        if (row.metric != linaro_samples || (row.verdict != Verdict::regressed && row.verdict != Verdict::improved)) {
            continue;
        }
        const auto whole = executables.find(row.key->benchmark);
        const bool same_code = row.code_changed == false;
        if (same_code || (whole != executables.end() && is_minor_symbol(row, *whole->second))) {
            row.verdict = Verdict::unchanged;
            row.gated = false;
            row.skipped = true;
            row.remark = same_code ? "skipped: its code did not change"
                                   : "skipped: it holds under 1% of the executable's samples";
        }
    }
}

} // namespace pmubench
