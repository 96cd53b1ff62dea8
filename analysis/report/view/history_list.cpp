#include "analysis/base/timestamp.h"
#include "analysis/report/document/numbers.h"
#include "analysis/report/view/parts.h"
#include "analysis/report/view/views.h"

#include <set>

namespace pmubench {
namespace {

Row stored_result_row(const StoredResult& result) {
    return {{Cell(std::to_string(result.id), Tone::plain, static_cast<double>(result.id)), format_time(result.time),
             short_commit(result.commit), result.machine, count_cell(result.benchmarks),
             result.failed > 0 ? Cell(format_count(result.failed), Tone::bad) : Cell(), result.kernel,
             result.pinned ? "pinned" : ""}};
}

Row upkeep_row(const Upkeep& entry) {
    return {{Cell(std::to_string(entry.id), Tone::plain, static_cast<double>(entry.id)),
             entry.time ? format_time(*entry.time) : "", entry.undone ? "undone" : "", entry.describe()}};
}

} // namespace

Document view_of(const StoredResults& results, const ReportOptions& /*options*/) {
    using Kind = Heading::Kind;
    std::set<std::string> machines;
    for (const StoredResult& result : results) {
        machines.insert(result.machine);
    }
    Document document{count_of(results.size(), "result") + " from " + count_of(machines.size(), "machine")};
    if (!results.empty()) {
        document.sections.push_back({"", table_over({{"id", Kind::figure},
                                                     {"time", Kind::word},
                                                     {"commit", Kind::word},
                                                     {"machine"},
                                                     {"benchmarks", Kind::figure},
                                                     {"failed", Kind::figure},
                                                     {"kernel", Kind::name, true},
                                                     {"pin", Kind::word}},
                                                    results, stored_result_row)});
    }
    if (!results.upkeep.empty()) {
        document.sections.push_back(
            {"Upkeep, which `history undo N` takes back",
             table_over({{"N", Kind::figure}, {"time", Kind::word}, {"state", Kind::word}, {"what", Kind::prose}},
                        results.upkeep, upkeep_row)});
    }
    return document;
}

} // namespace pmubench
