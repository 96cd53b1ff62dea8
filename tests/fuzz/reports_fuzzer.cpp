#include "analysis/base/text.h"
#include "analysis/derive/derive.h"
#include "analysis/io/read.h"
#include "analysis/report/report.h"
#include "analysis/verdict/compare.h"
#include "tests/fuzz/fuzz.h"

#include <algorithm>
#include <sstream>

namespace pmubench {
namespace {

void render(const Report& report, std::string_view input) {
    constexpr std::size_t formats = static_cast<std::size_t>(Format::junit) + 1;
    const std::size_t choice = choice_of(input, 4 * formats);
    const auto format = static_cast<Format>(choice / 4);
    std::ostringstream out;
    write_report(out, report, format, {.details = choice % 2 == 0, .per_run = choice % 4 == 0});
    require(format == Format::csv || out.view().find('\x1b') == std::string_view::npos,
            "an escape code is spelled out, unless names must read back");
}

Comparison compare_with_itself(const Result& result) {
    Comparison comparison = compare(result, result, {});
    require(std::ranges::none_of(comparison.rows, [](const auto& row) { return row.verdict == Verdict::regressed; }),
            "a result compared with itself never regresses");
    return comparison;
}

} // namespace

// Whatever is read can be condensed, judged and printed. A form feed parts a baseline from a candidate.
void fuzz(std::string_view input) {
    std::vector<Result> sides;
    for (const std::string_view text : split(input, '\f')) {
        derive(sides.emplace_back(read_result_text(std::string(text), "input")));
    }
    const Result& result = sides.back();
    if (input.size() % 3 == 0) {
        const Summary summary = summarize(result);
        render(&summary, input);
    } else if (input.size() % 12 == 1) {
        const Scaling scaling = scaling_of(result, {});
        render(&scaling, input);
    } else {
        const Comparison comparison = sides.size() > 1                             ? compare(sides.front(), result, {})
                                      : result.design.kind == Design::Kind::single ? compare_with_itself(result)
                                                                                   : compare_variants(result, {});
        render(&comparison, input);
    }
}

} // namespace pmubench
