#include "analysis/base/text.h"
#include "analysis/derive/derive.h"
#include "tests/analysis/report/reports.h"

#include <algorithm>
#include <random>

namespace pmubench::test {
namespace {

// Some events are left out, narrowed, multiplexed or without a value in some runs.
Result random_counts(std::mt19937& random) {
    Series series{{"program"}};
    for (const char* event : {"cycles", "cycles:u", "instructions", "instructions:u", "branches", "branch-misses",
                              "cache-references", "cache-misses", "page-faults"}) {
        if (random() % 5 == 0) {
            continue;
        }
        const std::uint64_t level = 1000 * (1 + random() % 3);
        const bool multiplexed = random() % 4 == 0;
        for (int run = 0; run < 6; ++run) {
            const auto count = static_cast<double>(level + random() % 20);
            series.column(event).add(Reading::counted(count, 100, multiplexed ? 25 * (random() % 4) : 100));
        }
    }
    return result_of({series});
}

// The summary of the candidate and its comparison, as sorted lines of CSV.
std::vector<std::string> figures_of(Result baseline, Result candidate) {
    derive(baseline);
    derive(candidate);
    const std::string tables =
        render_summary(candidate, Format::csv) + render_comparison(baseline, candidate, Format::csv);
    const std::vector<std::string_view> views = split(tables, '\n');
    std::vector<std::string> lines(views.begin(), views.end());
    std::sort(lines.begin(), lines.end());
    return lines;
}

TEST(OrderOfEvents, ChangesNoFigureNoteOrVerdict) {
    std::mt19937 random(1);
    for (int trial = 0; trial < 200; ++trial) {
        Result baseline = random_counts(random);
        Result candidate = random_counts(random);
        const std::vector<std::string> expected = figures_of(baseline, candidate);
        for (Result* side : {&baseline, &candidate}) {
            std::shuffle(side->series[0].columns.begin(), side->series[0].columns.end(), random);
        }
        ASSERT_EQ(figures_of(baseline, candidate), expected) << "trial " << trial;
    }
}

} // namespace
} // namespace pmubench::test
